Collections:
  - Name: YOLOv8
    README: configs/yolov8/README.md

Models:
  - Name: yolov8-mobilenet_n_cpu
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8-mobilenet_n_cpu.py
  - Name: yolov8-swift_t_cpu
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8-swift_t_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.871
          mAP50-95: 0.487
  - Name: yolov8_m_300e
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_m_300e.py
  - Name: yolov8_n_300e
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_n_300e.py
  - Name: yolov8_n_30e_320
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_n_30e_320.py
    Results:
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.246
          mAP50-95: 0.097
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.169
          mAP50 std: 0.002
          mAP50-95: 0.095
          mAP50-95 std: 0.004
  - Name: yolov8_n_cpu
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.833
          mAP50-95: 0.457
  - Name: yolov8_n_muon_cpu
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_n_muon_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.869
          mAP50-95: 0.471
  - Name: yolov8_s_300e
    In Collection: YOLOv8
    Config: configs/yolov8/yolov8_s_300e.py
