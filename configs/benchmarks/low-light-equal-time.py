title = 'Detectors behind LIENet, trained for the same time'
task = 'detection'
minutes = 20

# Each schedule has as many parts as ours, and is scored once.
_schedule = {'train_cfg.max_epochs': 30, 'train_cfg.val_interval': 30}
parts = {'LIENet': dict(config='lienet_cpu')}
rows = {
    'Faster R-CNN': dict(config='faster-rcnn_r18_cpu', enhancer='LIENet', options=_schedule),
    'RetinaNet': dict(config='retinanet_r18_cpu', enhancer='LIENet', options=_schedule),
    'FCOS': dict(config='fcos_r18_cpu', enhancer='LIENet', options=_schedule),
    'YOLOv8n-HFE': dict(config='lienet_yolov8-hfe_n_30e_320', enhancer='LIENet'),
}
del _schedule
