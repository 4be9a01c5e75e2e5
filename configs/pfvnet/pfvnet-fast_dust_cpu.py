_base_ = './pfvnet-fast_cpu.py'

# Clean images are enough. Some stay clean, so that it learns to leave those alone.
degradation = dict(type='DustMistSynthesis', prob=0.8)
train_cfg = dict(max_epochs=40, val_interval=20)
