_base_ = './tonenet_zeroref.py'

image_size = 384
train_pipeline = [dict(type='LoadPair'), dict(type='RandomPairView', size='$image_size'), dict(type='PackInputs')]
model = dict(type='MatchedExposureEnhancer', pixel_loss=dict(type='MatchedExposureLoss'))
train_cfg = dict(max_epochs=300)
