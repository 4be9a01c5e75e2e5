Collections:
  - Name: YOLOv8-HPC
    Paper:
      Title: "A Fusion of Entropy-Enhanced Image Processing and Improved YOLOv8 for Smoke Recognition in Mine Fires"
    README: configs/yolov8_hpc/README.md

Models:
  - Name: yolov8-hpc_m_smoke_200e
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc_m_smoke_200e.py
  - Name: yolov8-hpc_n_smoke_cpu
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc_n_smoke_cpu.py
  - Name: yolov8-psa-hat_m_smoke_200e
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa-hat_m_smoke_200e.py
  - Name: yolov8-psa-uib_m_smoke_200e
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa-uib_m_smoke_200e.py
  - Name: yolov8-psa_m_smoke_200e
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa_m_smoke_200e.py
  - Name: yolov8_m_smoke_200e
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_m_smoke_200e.py
  - Name: yolov8_n_smoke-raw_cpu
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_smoke-raw_cpu.py
  - Name: yolov8_n_smoke-sum_cpu
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_smoke-sum_cpu.py
  - Name: yolov8_n_smoke_cpu
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_smoke_cpu.py
