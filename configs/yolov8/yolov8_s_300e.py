_base_ = [
    '../_base_/models/yolov8.py',
    '../_base_/datasets/detection.py',
    '../_base_/schedules/yolov8_sgd_300e.py',
    '../_base_/default_runtime.py',
]

visualizer = dict(type='DetLocalVisualizer')
