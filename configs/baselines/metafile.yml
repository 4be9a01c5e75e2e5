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
  - Name: faster-rcnn_r50_100e
    In Collection: Baselines
    Config: configs/baselines/faster-rcnn_r50_100e.py
  - Name: fcos_r18_cpu
    In Collection: Baselines
    Config: configs/baselines/fcos_r18_cpu.py
  - Name: fcos_r50_100e
    In Collection: Baselines
    Config: configs/baselines/fcos_r50_100e.py
  - Name: retinanet_r18_cpu
    In Collection: Baselines
    Config: configs/baselines/retinanet_r18_cpu.py
  - Name: retinanet_r50_100e
    In Collection: Baselines
    Config: configs/baselines/retinanet_r50_100e.py
  - Name: rtmdet_s_100e
    In Collection: Baselines
    Config: configs/baselines/rtmdet_s_100e.py
  - Name: sci_cpu
    In Collection: Baselines
    Config: configs/baselines/sci_cpu.py
  - Name: ssd_vgg16_100e
    In Collection: Baselines
    Config: configs/baselines/ssd_vgg16_100e.py
  - Name: zero-dce_cpu
    In Collection: Baselines
    Config: configs/baselines/zero-dce_cpu.py
