_base_ = ['mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py', '../_base_/baseline.py']

train_dataloader = dict(batch_size=16, batch_sampler=None, dataset='$templates.train_set')
val_dataloader = test_dataloader = dict(dataset='$templates.test_set')
train_pipeline, test_pipeline = '$templates.train_set.pipeline', '$templates.test_set.pipeline'
param_scheduler = '$templates.schedule'
train_cfg = dict(max_epochs=100, val_interval=5)
optim_wrapper = dict(type='AmpOptimWrapper')
custom_hooks = [dict(type='ChannelsLastHook')]
