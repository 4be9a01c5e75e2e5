Collections:
  - Name: LIENet
    Paper:
      Title: "Target Detection in Underground Mines Based on Low-Light Image Enhancement"
    README: configs/lienet/README.md

Models:
  - Name: lienet_90e
    In Collection: LIENet
    Config: configs/lienet/lienet_90e.py
  - Name: lienet_cpu
    In Collection: LIENet
    Config: configs/lienet/lienet_cpu.py
  - Name: zero-dce_90e
    In Collection: LIENet
    Config: configs/lienet/zero-dce_90e.py
