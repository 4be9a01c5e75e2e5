_base_ = './pfvnet-fast_dust_cpu.py'

clahe = dict(clip_limit=2.0, tiles=8)
