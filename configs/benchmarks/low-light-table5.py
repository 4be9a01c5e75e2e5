title = 'What each of LIENet, PLP and PLEM adds'
task = 'detection'

parts = {'LIENet': dict(config='lienet_90e')}
rows = {
    'YOLOv8': dict(config='yolov8_s_300e'),
    'With LIENet': dict(config='lienet_yolov8_s_300e', enhancer='LIENet'),
    'With LIENet and PLP': dict(config='lienet_yolov8-plp_s_300e', enhancer='LIENet'),
    'With LIENet and PLEM': dict(config='lienet_yolov8-plem_s_300e', enhancer='LIENet'),
    'With all three': dict(config='lienet_yolov8-hfe_s_300e', enhancer='LIENet'),
}
