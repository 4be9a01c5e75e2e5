title = 'Enhancers before one detector, on images that are dark already'
task = 'detection'

# The detector is not trained. `--add Detector=CHECKPOINT` names another.
host = 'Detector'
parts = {'Detector': dict(model='workers')}
rows = {'No enhancer': dict(), 'Gamma': dict(model='gamma'), 'LIENet': dict(config='lienet_cpu')}
