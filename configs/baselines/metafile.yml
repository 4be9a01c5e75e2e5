Collections:
  - Name: Baselines
    README: configs/baselines/README.md

Models:
  - Name: centernet_r50_100e
    In Collection: Baselines
    Config: configs/baselines/centernet_r50_100e.py
  - Name: faster-rcnn_r18_cpu
    In Collection: Baselines
    Config: configs/baselines/faster-rcnn_r18_cpu.py
    Results:
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.215
          mAP50-95: 0.059
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.286
          mAP50 std: 0.052
          mAP50-95: 0.124
          mAP50-95 std: 0.041
  - Name: faster-rcnn_r50_100e
    In Collection: Baselines
    Config: configs/baselines/faster-rcnn_r50_100e.py
  - Name: fcos_r18_cpu
    In Collection: Baselines
    Config: configs/baselines/fcos_r18_cpu.py
    Results:
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.280
          mAP50 std: 0.027
          mAP50-95: 0.109
          mAP50-95 std: 0.019
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.167
          mAP50-95: 0.051
  - Name: fcos_r50_100e
    In Collection: Baselines
    Config: configs/baselines/fcos_r50_100e.py
  - Name: retinanet_r18_cpu
    In Collection: Baselines
    Config: configs/baselines/retinanet_r18_cpu.py
    Results:
      - Task: Object Detection
        Dataset: mine-cctv
        Metrics:
          mAP50: 0.198
          mAP50-95: 0.058
      - Task: Object Detection
        Dataset: night
        Metrics:
          mAP50: 0.098
          mAP50-95: 0.021
  - Name: retinanet_r50_100e
    In Collection: Baselines
    Config: configs/baselines/retinanet_r50_100e.py
  - Name: rtmdet_s_100e
    In Collection: Baselines
    Config: configs/baselines/rtmdet_s_100e.py
  - Name: sci_cpu
    In Collection: Baselines
    Config: configs/baselines/sci_cpu.py
    Results:
      - Task: Low-Light Image Enhancement
        Dataset: LOL eval15
        Metrics:
          PSNR: 14.21
          SSIM: 0.543
      - Task: Low-Light Image Enhancement
        Dataset: LIME
        Metrics:
          NIQE: 4.54
          BRISQUE: 24.9
  - Name: ssd_vgg16_100e
    In Collection: Baselines
    Config: configs/baselines/ssd_vgg16_100e.py
  - Name: zero-dce_cpu
    In Collection: Baselines
    Config: configs/baselines/zero-dce_cpu.py
    Results:
      - Task: Low-Light Image Enhancement
        Dataset: LOL eval15
        Metrics:
          PSNR: 13.22
          SSIM: 0.443
      - Task: Low-Light Image Enhancement
        Dataset: LIME
        Metrics:
          NIQE: 4.92
          BRISQUE: 39.7
