_base_ = './low-light-table2.py'

parts = {'Zero-DCE alone': dict(config='zero-dce_cpu'), 'LIENet alone': dict(config='lienet_cpu')}
rows = {
    name: dict(config='yolov8-hfe_n_30e_320')
    for name in ('No enhancer', 'Zero-DCE', 'SCI', 'BIMEF', 'Dong', 'LIME', 'LIENet')
}
