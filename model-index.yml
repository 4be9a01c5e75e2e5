Import:
  - configs/baselines/metafile.yml
  - configs/deeplabv3plus/metafile.yml
  - configs/lienet/metafile.yml
  - configs/pfvnet/metafile.yml
  - configs/shipped/metafile.yml
  - configs/tonenet/metafile.yml
  - configs/yolov8/metafile.yml
  - configs/yolov8_hfe/metafile.yml
  - configs/yolov8_hpc/metafile.yml
