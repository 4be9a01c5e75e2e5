_base_ = './yolov8_n_40e_entropy-fusion.py'

fusion = dict(method='relative_motion')
colour_augmentation = dict(_delete_=True, type='RandomMotionGain', brightness=0.4, change=0.4)
