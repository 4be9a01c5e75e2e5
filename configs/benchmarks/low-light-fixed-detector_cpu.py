_base_ = './low-light-fixed-detector.py'

parts = {'Detector': dict(_delete_=True, config='yolov8_n_cpu')}
rows = {'Zero-DCE': dict(config='zero-dce_cpu'), 'LIENet': dict(config='lienet_cpu')}
