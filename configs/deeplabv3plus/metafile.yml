Collections:
  - Name: DeepLabV3+
    Paper:
      Title: "PFVnet, a feature enhancement network for low recognition coal and rock images"
    README: configs/deeplabv3plus/README.md

Models:
  - Name: clahe_pfvnet-fast_deeplabv3plus_r18_50e
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/clahe_pfvnet-fast_deeplabv3plus_r18_50e.py
  - Name: clahe_pfvnet_deeplabv3plus_r50_200e
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/clahe_pfvnet_deeplabv3plus_r50_200e.py
  - Name: deeplabv3plus_r18_cpu
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/deeplabv3plus_r18_cpu.py
    Results:
      - Task: Semantic Segmentation
        Dataset: coal-rock
        Metrics:
          mIoU: 88.1
          mIoU in dust: 65.5
          mIoU in grains: 48.1
  - Name: deeplabv3plus_r18_dust_cpu
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/deeplabv3plus_r18_dust_cpu.py
    Results:
      - Task: Semantic Segmentation
        Dataset: coal-rock
        Metrics:
          mIoU: 87.5
          mIoU in dust: 82.2
          mIoU in grains: 70.3
  - Name: deeplabv3plus_r50_200e
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/deeplabv3plus_r50_200e.py
  - Name: pfvnet-fast-joint_deeplabv3plus_r18_cpu
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/pfvnet-fast-joint_deeplabv3plus_r18_cpu.py
    Results:
      - Task: Semantic Segmentation
        Dataset: coal-rock
        Metrics:
          mIoU: 86.7
          mIoU in dust: 82.4
          mIoU in grains: 72.8
  - Name: pfvnet-fast_deeplabv3plus_r18_cpu
    In Collection: DeepLabV3+
    Config: configs/deeplabv3plus/pfvnet-fast_deeplabv3plus_r18_cpu.py
