_base_ = './tonenet_zeroref.py'

model = dict(generator=dict(type='LocalToneNet'))
