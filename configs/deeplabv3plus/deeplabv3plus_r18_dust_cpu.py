_base_ = './deeplabv3plus_r18_cpu.py'

degradation = dict(type='DustMistSynthesis', prob=0.5)
train_pipeline = [*_base_.train_pipeline[:-1], dict(type='RandomEddies', prob=0.35), dict(type='PackSegInputs')]
