title = 'Enhancers before one detector, which trained in good light'
task = 'detection'
metrics = ['mAP50', 'mAP75', 'PSNR', 'SSIM']

# The data is well lit. It trains the detector as it is, and is darkened for the enhancers and for the first score.
conditions = {'darkened': dict(type='LowLightSynthesis'), 'original': None}
host = 'Detector'
parts = {'Detector': dict(config='yolov8-hfe_s_300e')}
rows = {
    'No enhancer': dict(),
    'Gamma': dict(model='gamma'),
    'CLAHE': dict(model='clahe'),
    'BIMEF': dict(model='bimef'),
    'Dong': dict(model='dong'),
    'LIME': dict(model='lime'),
    'Zero-DCE': dict(config='zero-dce_90e', options=dict(degradation=conditions['darkened'])),
    'SCI': dict(config='sci_cpu', options=dict(degradation=conditions['darkened'])),
    'LIENet': dict(config='lienet_90e', options=dict(degradation=conditions['darkened'])),
}
