Collections:
  - Name: ToneNet
    README: configs/tonenet/README.md

Models:
  - Name: tonenet_paired
    In Collection: ToneNet
    Config: configs/tonenet/tonenet_paired.py
  - Name: tonenet_zeroref
    In Collection: ToneNet
    Config: configs/tonenet/tonenet_zeroref.py
