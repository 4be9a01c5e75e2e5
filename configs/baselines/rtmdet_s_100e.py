_base_ = ['mmdet::rtmdet/rtmdet_s_8xb32-300e_coco.py', '../_base_/baseline.py']

train_dataloader = dict(
    batch_size=16, batch_sampler=None, dataset=dict(_delete_=True, type='LabelledImages', pipeline='$train_pipeline')
)
val_dataloader = dict(dataset=dict(_delete_=True, type='LabelledImages', pipeline='$test_pipeline'))
test_dataloader = dict(dataset=dict(_delete_=True, type='LabelledImages', pipeline='$test_pipeline'))
train_pipeline, test_pipeline = '$templates.train_set.pipeline', '$templates.test_set.pipeline'
param_scheduler = '$templates.schedule'
train_cfg = dict(max_epochs=100, val_interval=5, dynamic_intervals=None)
custom_hooks = _base_.custom_hooks[:1]  # the EMA, without the switch to a second pipeline
