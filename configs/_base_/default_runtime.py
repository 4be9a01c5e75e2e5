# A stock script stops on this and names `mine-mm config`. Resolving removes it.
runner_type = 'UnresolvedConfig'

# `--data`, `--classes`, `--skip-bad` and the split lists set these keys.
data = dict(root=None, classes=None)

default_hooks = dict(logger=dict(type='LoggerHook', interval=20), checkpoint=dict(type='LastAndBestHook'))
env_cfg = dict(cudnn_benchmark=False, dist_cfg=dict(backend='nccl'))
vis_backends = [dict(type='LocalVisBackend')]
visualizer = dict(type='Visualizer', vis_backends='$vis_backends')
randomness = dict(seed=0)
load_from = None
resume = False
