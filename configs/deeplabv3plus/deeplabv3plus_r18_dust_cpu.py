_base_ = './deeplabv3plus_r18_cpu.py'

degradation = dict(type='DustMistSynthesis', prob=0.6)
