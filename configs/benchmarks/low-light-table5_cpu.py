_base_ = './low-light-table5.py'

parts = {'LIENet': dict(config='lienet_cpu')}
rows = {
    'YOLOv8': dict(config='yolov8_n_cpu'),
    'With LIENet': dict(config='lienet_yolov8_n_cpu'),
    'With LIENet and PLP': dict(config='lienet_yolov8-plp_n_cpu'),
    'With LIENet and PLEM': dict(config='lienet_yolov8-plem_n_cpu'),
    'With all three': dict(config='lienet_yolov8-hfe_n_cpu'),
}
