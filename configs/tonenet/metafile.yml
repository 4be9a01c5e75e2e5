Collections:
  - Name: ToneNet
    README: configs/tonenet/README.md

Models:
  - Name: tonenet-local_paired
    In Collection: ToneNet
    Config: configs/tonenet/tonenet-local_paired.py
  - Name: tonenet-local_zeroref
    In Collection: ToneNet
    Config: configs/tonenet/tonenet-local_zeroref.py
  - Name: tonenet_paired
    In Collection: ToneNet
    Config: configs/tonenet/tonenet_paired.py
  - Name: tonenet_zeroref
    In Collection: ToneNet
    Config: configs/tonenet/tonenet_zeroref.py
