_base_ = './yolov8_n_40e_entropy-fusion.py'

# The same negatives and splits as a fusing config, on single frames.
fusion = dict(method='none')
