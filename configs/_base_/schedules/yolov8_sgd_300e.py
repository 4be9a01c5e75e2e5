train_cfg = dict(type='CudaGraphTrainLoop', max_epochs=300, val_interval=1)

optim_wrapper = dict(
    type='AmpOptimWrapper',
    optimizer=dict(type='SGD', lr=0.01, momentum=0.9, nesterov=True, weight_decay=5e-4),
    paramwise_cfg=dict(bias_decay_mult=0.0, norm_decay_mult=0.0),
    clip_grad=dict(max_norm=10.0),
)
param_scheduler = [
    dict(type='WarmUpLR', start_factor=0.001, end=3, min_steps=100, convert_to_iter_based=True),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01),
]
auto_scale_lr = dict(enable=False, base_batch_size=32)

custom_hooks = [
    # The decay is 0.9999 * (1 - exp(-steps / 2000)).
    dict(type='EMAHook', ema_type='ForeachExpMomentumEMA', momentum=1e-4, gamma=2000, update_buffers=True),
    dict(type='CloseMosaicHook', last_epochs=10),
]
