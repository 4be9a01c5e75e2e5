_base_ = './low-light-table4.py'

parts = {'LIENet': dict(config='lienet_cpu')}
rows = {
    **dict.fromkeys(['SSD', 'CenterNet', 'RTMDet']),
    'Faster R-CNN': dict(config='faster-rcnn_r18_cpu'),
    'RetinaNet': dict(config='retinanet_r18_cpu'),
    'FCOS': dict(config='fcos_r18_cpu'),
    'YOLOv8': dict(config='lienet_yolov8_n_cpu'),
    'YOLOv8-HFE': dict(config='lienet_yolov8-hfe_n_cpu'),
}
