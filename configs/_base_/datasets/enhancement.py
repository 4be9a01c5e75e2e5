custom_imports = dict(imports=['mine_mm.magic'])
default_scope = 'mmagic'

image_size = 512

# Training reads no reference.
train_pipeline = [
    dict(type='LoadImageFromFile', key='img'),
    dict(type='Resize', keys='img', scale=('$image_size', '$image_size'), interpolation='area'),
    dict(type='PackInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile', key='img'),
    dict(type='LoadImageFromFile', key='gt'),
    dict(type='PackInputs'),
]

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    persistent_workers=True,
    sampler=dict(type='DefaultSampler', shuffle=True),
    dataset=dict(type='ImagePairs', pipeline='$train_pipeline'),
)
val_dataloader = dict(
    batch_size=1,
    num_workers='$train_dataloader.num_workers',
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='ImagePairs', pipeline='$test_pipeline'),
)
test_dataloader = val_dataloader
val_evaluator = dict(type='EnhancementMetric')
test_evaluator = dict(type='EnhancementMetric')
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
