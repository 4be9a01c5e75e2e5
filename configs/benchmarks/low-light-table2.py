title = 'YOLOv8-HFE, trained behind each enhancer'
task = 'detection'
metrics = ['mAP50', 'mAP75', 'PSNR', 'SSIM']

# The data is well lit, and is darkened for every training and every score. PSNR and SSIM compare with the originals.
conditions = {'darkened': dict(type='LowLightSynthesis')}
_dark = dict(degradation=conditions['darkened'])
_detector = dict(config='yolov8-hfe_s_300e', options=_dark)
_at_full_size = dict(_detector, config='lienet_yolov8-hfe_s_300e')
parts = {
    'Zero-DCE alone': dict(config='zero-dce_90e', options=_dark),
    'SCI alone': dict(config='sci_cpu', options=_dark),
    'LIENet alone': dict(config='lienet_90e', options=_dark),
}
rows = {
    'No enhancer': _detector,
    'Zero-DCE': dict(_at_full_size, enhancer='Zero-DCE alone'),
    'SCI': dict(_detector, enhancer='SCI alone'),
    'BIMEF': dict(_detector, enhancer='bimef'),
    'Dong': dict(_detector, enhancer='dong'),
    'LIME': dict(_detector, enhancer='lime'),
    'LIENet': dict(_at_full_size, enhancer='LIENet alone'),
}
del _dark, _detector, _at_full_size
