_base_ = './pfvnet_haze_100k.py'

# `--weights CHECKPOINT` names the weights from haze.
clahe = dict(clip_limit=2.0, tiles=8)
