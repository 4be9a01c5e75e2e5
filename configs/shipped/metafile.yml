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
  - Name: shipped_lowlight-zeroref
    In Collection: Shipped models
    Config: configs/shipped/shipped_lowlight-zeroref.py
  - Name: shipped_smoke
    In Collection: Shipped models
    Config: configs/shipped/shipped_smoke.py
  - Name: shipped_workers
    In Collection: Shipped models
    Config: configs/shipped/shipped_workers.py
  - Name: workers_finetune
    In Collection: Shipped models
    Config: configs/shipped/workers_finetune.py
