Collections:
  - Name: Shipped models
    README: configs/shipped/README.md

Models:
  - Name: shipped_dedust
    In Collection: Shipped models
    Config: configs/shipped/shipped_dedust.py
  - Name: shipped_lowlight
    In Collection: Shipped models
    Config: configs/shipped/shipped_lowlight.py
    Results:
      - Task: Low-Light Image Enhancement
        Dataset: LOL eval15
        Metrics:
          PSNR: 19.75
          SSIM: 0.8
  - Name: shipped_lowlight-zeroref
    In Collection: Shipped models
    Config: configs/shipped/shipped_lowlight-zeroref.py
    Results:
      - Task: Low-Light Image Enhancement
        Dataset: LOL eval15
        Metrics:
          PSNR: 19.12
          SSIM: 0.801
  - Name: shipped_smoke
    In Collection: Shipped models
    Config: configs/shipped/shipped_smoke.py
  - Name: shipped_workers
    In Collection: Shipped models
    Config: configs/shipped/shipped_workers.py
  - Name: workers_finetune
    In Collection: Shipped models
    Config: configs/shipped/workers_finetune.py
