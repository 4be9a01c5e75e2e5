_base_ = './deeplabv3plus_r50_200e.py'

# The paper's pipeline. The segmentor learns from clean images, and CLAHE and PFVnet go before it only afterwards.
# `--enhancer CHECKPOINT` names the weights from `pfvnet_finetune_100k`.
model = dict(enhancer=dict(type='PFVnet', frozen=True, skip_in_training=True, checkpoint=None))
equalise = dict(type='LuminanceCLAHE', clip_limit=2.0, tiles=8)
test_pipeline = [_base_.test_pipeline[0], '$equalise', *_base_.test_pipeline[1:]]
tta_pipeline = [_base_.tta_pipeline[0], '$equalise', *_base_.tta_pipeline[1:]]
