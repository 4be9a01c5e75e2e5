_base_ = './deeplabv3plus_r18_dust_cpu.py'

# `--enhancer CHECKPOINT` names stage one's weights.
model = dict(enhancer=dict(type='PFVnetFast', frozen=True, checkpoint=None))
