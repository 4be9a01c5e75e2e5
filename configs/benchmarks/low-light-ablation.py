title = 'What LIENet and HFE add, alone and together'
task = 'detection'

# For images that are dark already. Nothing is darkened, and every row trains for the same number of steps.
parts = {'LIENet': dict(config='lienet_cpu')}
rows = {
    'YOLOv8n': dict(config='yolov8_n_30e_320'),
    'With LIENet': dict(config='lienet_yolov8_n_30e_320', enhancer='LIENet'),
    'With HFE': dict(config='yolov8-hfe_n_30e_320'),
    'With both': dict(config='lienet_yolov8-hfe_n_30e_320', enhancer='LIENet'),
}
