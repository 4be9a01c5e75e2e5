_base_ = './deeplabv3plus_r18_cpu.py'

# The paper's pipeline, with small networks.
# `--enhancer CHECKPOINT` names the weights from `clahe_pfvnet-fast_dust_cpu`.
model = dict(enhancer=dict(type='PFVnetFast', frozen=True, skip_in_training=True, checkpoint=None))
equalise = dict(type='LuminanceCLAHE', clip_limit=2.0, tiles=8)
test_pipeline = [_base_.test_pipeline[0], '$equalise', *_base_.test_pipeline[1:]]
tta_pipeline = [_base_.tta_pipeline[0], '$equalise', *_base_.tta_pipeline[1:]]
