title = 'Low-light enhancers'
task = 'enhancement'

rows = {
    'The input': dict(),
    'Gamma': dict(model='gamma'),
    'CLAHE': dict(model='clahe'),
    'Dark channel prior': dict(model='dark-channel'),
    'BIMEF': dict(model='bimef'),
    'Dong': dict(model='dong'),
    'LIME': dict(model='lime'),
    'Zero-DCE': dict(config='zero-dce_90e'),
    'SCI': dict(config='sci_cpu'),
    'LIENet': dict(config='lienet_90e'),
}
