_base_ = './yolov8-hpc-slim_n_40e_relative-motion.py'

# The input is half as wide as the paper's, and so are the windows.
model = dict(bbox_head=dict(type='HATHead', window=8))
