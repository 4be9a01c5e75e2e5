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
    Results:
      - Task: Low-Light Image Enhancement
        Dataset: LOL eval15
        Metrics:
          PSNR: 16.87
          SSIM: 0.634
      - Task: Low-Light Image Enhancement
        Dataset: LIME
        Metrics:
          NIQE: 4.24
          BRISQUE: 24.1
  - Name: zero-dce_90e
    In Collection: LIENet
    Config: configs/lienet/zero-dce_90e.py
