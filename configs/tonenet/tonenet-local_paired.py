_base_ = './tonenet_paired.py'

model = dict(generator=dict(type='LocalToneNet'))
