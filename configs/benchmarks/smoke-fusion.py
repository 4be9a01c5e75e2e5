title = 'Ways to fuse frames'
task = 'detection'
sequences = True
metrics = ['mAP50', 'mAP50-95', 'true_alarm_rate', 'false_alarm_rate']

rows = {
    'Single frames': dict(config='yolov8_n_40e_single-frame'),
    'Frame difference': dict(config='yolov8_n_40e_entropy-fusion', options={'fusion.method': 'frame_difference'}),
    'Background subtraction': dict(
        config='yolov8_n_40e_entropy-fusion', options={'fusion.method': 'background_subtraction'}
    ),
    "The paper's fusion": dict(config='yolov8_n_40e_entropy-fusion'),
    'Relative motion': dict(config='yolov8_n_40e_relative-motion'),
}
