_base_ = './yolov8_n_smoke-sum_cpu.py'

# The same negatives and splits as a fusing config, on single frames.
fusion = dict(method='none')
