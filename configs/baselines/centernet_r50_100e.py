_base_ = ['mmdet::centernet/centernet-update_r50-caffe_fpn_ms-1x_coco.py', '../_base_/baseline.py']

train_dataloader = dict(
    batch_size=16, batch_sampler=None, dataset=dict(_delete_=True, type='LabelledImages', pipeline='$train_pipeline')
)
val_dataloader = dict(dataset=dict(_delete_=True, type='LabelledImages', pipeline='$test_pipeline'))
test_dataloader = dict(dataset=dict(_delete_=True, type='LabelledImages', pipeline='$test_pipeline'))
train_pipeline, test_pipeline = '$templates.train_set.pipeline', '$templates.test_set.pipeline'
param_scheduler = '$templates.schedule'
train_cfg = dict(max_epochs=100, val_interval=5)
