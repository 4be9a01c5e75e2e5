title = 'Detectors behind LIENet'
task = 'detection'

parts = {'LIENet': dict(config='lienet_90e')}
rows = {
    'Faster R-CNN': dict(config='faster-rcnn_r50_100e', enhancer='LIENet'),
    'SSD': dict(config='ssd_vgg16_100e', enhancer='LIENet', options=dict(image_size=300)),
    'RetinaNet': dict(config='retinanet_r50_100e', enhancer='LIENet'),
    'CenterNet': dict(config='centernet_r50_100e', enhancer='LIENet'),
    'FCOS': dict(config='fcos_r50_100e', enhancer='LIENet'),
    'RTMDet': dict(config='rtmdet_s_100e', enhancer='LIENet'),
    'YOLOv8': dict(config='lienet_yolov8_s_300e', enhancer='LIENet'),
    'YOLOv8-HFE': dict(config='lienet_yolov8-hfe_s_300e', enhancer='LIENet'),
}
