Collections:
  - Name: YOLOv8-HPC
    Paper:
      Title: "A Fusion of Entropy-Enhanced Image Processing and Improved YOLOv8 for Smoke Recognition in Mine Fires"
    README: configs/yolov8_hpc/README.md

Models:
  - Name: yolov8-hpc-slim_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc-slim_m_200e_entropy-fusion.py
  - Name: yolov8-hpc-slim_n_40e_relative-motion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc-slim_n_40e_relative-motion.py
    Results:
      - Task: Object Detection
        Dataset: smoke-known
        Metrics:
          mAP50: 0.701
          mAP50-95: 0.288
  - Name: yolov8-hpc_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc_m_200e_entropy-fusion.py
  - Name: yolov8-hpc_n_40e_relative-motion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-hpc_n_40e_relative-motion.py
  - Name: yolov8-psa-hat_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa-hat_m_200e_entropy-fusion.py
  - Name: yolov8-psa-slimhat_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa-slimhat_m_200e_entropy-fusion.py
  - Name: yolov8-psa-uib_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa-uib_m_200e_entropy-fusion.py
  - Name: yolov8-psa_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8-psa_m_200e_entropy-fusion.py
  - Name: yolov8_m_200e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_m_200e_entropy-fusion.py
  - Name: yolov8_n_40e_entropy-fusion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_40e_entropy-fusion.py
    Results:
      - Task: Object Detection
        Dataset: smoke-known
        Metrics:
          mAP50: 0.597
          mAP50-95: 0.264
  - Name: yolov8_n_40e_relative-motion
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_40e_relative-motion.py
    Results:
      - Task: Object Detection
        Dataset: smoke-known
        Metrics:
          mAP50: 0.820
          mAP50-95: 0.336
      - Task: Object Detection
        Dataset: smoke-unseen
        Metrics:
          mAP50: 0.452
          mAP50-95: 0.120
  - Name: yolov8_n_40e_single-frame
    In Collection: YOLOv8-HPC
    Config: configs/yolov8_hpc/yolov8_n_40e_single-frame.py
    Results:
      - Task: Object Detection
        Dataset: smoke-known
        Metrics:
          mAP50: 0.733
          mAP50-95: 0.298
