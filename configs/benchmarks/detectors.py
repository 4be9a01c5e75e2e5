title = "mmdet's detectors, on ResNet-18"
task = 'detection'

# Your own model comes from --add.
rows = {
    'FCOS': dict(config='fcos_r18_cpu'),
    'RetinaNet': dict(config='retinanet_r18_cpu'),
    'Faster R-CNN': dict(config='faster-rcnn_r18_cpu'),
}
