Collections:
  - Name: YOLOv8-HFE
    Paper:
      Title: "Target Detection in Underground Mines Based on Low-Light Image Enhancement"
    README: configs/yolov8_hfe/README.md

Models:
  - Name: lienet-joint_yolov8_n_cpu
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet-joint_yolov8_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.848
          mAP50-95: 0.456
  - Name: lienet_yolov8-hfe_n_30e_320
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-hfe_n_30e_320.py
    Results:
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.241
          mAP50-95: 0.096
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.180
          mAP50 std: 0.031
          mAP50-95: 0.100
          mAP50-95 std: 0.014
  - Name: lienet_yolov8-hfe_n_cpu
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-hfe_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.844
          mAP50-95: 0.461
  - Name: lienet_yolov8-hfe_s_300e
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-hfe_s_300e.py
  - Name: lienet_yolov8-plem_n_cpu
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-plem_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.842
          mAP50-95: 0.448
  - Name: lienet_yolov8-plem_s_300e
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-plem_s_300e.py
  - Name: lienet_yolov8-plp_n_cpu
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-plp_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.835
          mAP50-95: 0.452
  - Name: lienet_yolov8-plp_s_300e
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8-plp_s_300e.py
  - Name: lienet_yolov8_n_30e_320
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8_n_30e_320.py
    Results:
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.144
          mAP50-95: 0.084
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.249
          mAP50-95: 0.101
  - Name: lienet_yolov8_n_cpu
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8_n_cpu.py
    Results:
      - Task: Object Detection
        Dataset: workers-dark
        Metrics:
          mAP50: 0.842
          mAP50-95: 0.457
  - Name: lienet_yolov8_s_300e
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/lienet_yolov8_s_300e.py
  - Name: yolov8-hfe_n_30e_320
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/yolov8-hfe_n_30e_320.py
    Results:
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.262
          mAP50-95: 0.105
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.183
          mAP50-95: 0.100
  - Name: yolov8-hfe_s_300e
    In Collection: YOLOv8-HFE
    Config: configs/yolov8_hfe/yolov8-hfe_s_300e.py
