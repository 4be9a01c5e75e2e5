title = 'Ways to fuse frames'
task = 'detection'
sequences = True
metrics = ['mAP50', 'mAP50-95', 'true_alarm_rate', 'false_alarm_rate']

rows = {
    'Single frames': dict(config='yolov8_n_smoke-raw_cpu'),
    'Frame difference': dict(config='yolov8_n_smoke-sum_cpu', options={'fusion.method': 'frame_difference'}),
    'Background subtraction': dict(
        config='yolov8_n_smoke-sum_cpu', options={'fusion.method': 'background_subtraction'}
    ),
    "The paper's fusion": dict(config='yolov8_n_smoke-sum_cpu'),
    'Relative motion': dict(config='yolov8_n_smoke_cpu'),
}
