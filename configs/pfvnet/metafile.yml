Collections:
  - Name: PFVnet
    Paper:
      Title: "PFVnet, a feature enhancement network for low recognition coal and rock images"
    README: configs/pfvnet/README.md

Models:
  - Name: clahe_pfvnet-fast_dust_cpu
    In Collection: PFVnet
    Config: configs/pfvnet/clahe_pfvnet-fast_dust_cpu.py
  - Name: pfvnet-fast_cpu
    In Collection: PFVnet
    Config: configs/pfvnet/pfvnet-fast_cpu.py
    Results:
      - Task: Dehazing
        Dataset: haze-dense
        Metrics:
          PSNR: 14.03
          SSIM: 0.476
  - Name: pfvnet-fast_dust-whole_cpu
    In Collection: PFVnet
    Config: configs/pfvnet/pfvnet-fast_dust-whole_cpu.py
    Results:
      - Task: Dehazing
        Dataset: coal-rock in synthetic dust
        Metrics:
          PSNR: 28.0
  - Name: pfvnet-fast_dust_cpu
    In Collection: PFVnet
    Config: configs/pfvnet/pfvnet-fast_dust_cpu.py
    Results:
      - Task: Dehazing
        Dataset: coal-rock in synthetic dust
        Metrics:
          PSNR: 24.8
  - Name: pfvnet_finetune_100k
    In Collection: PFVnet
    Config: configs/pfvnet/pfvnet_finetune_100k.py
  - Name: pfvnet_haze_100k
    In Collection: PFVnet
    Config: configs/pfvnet/pfvnet_haze_100k.py
