_base_ = './lienet_90e.py'

model = dict(generator=dict(curve='quadratic', passes=8))
