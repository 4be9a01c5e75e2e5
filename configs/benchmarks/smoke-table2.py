title = 'What each of PSA, C2f_UIB and HATHead adds'
task = 'detection'
sequences = True
metrics = ['mAP50', 'mAP50-95', 'precision', 'recall']

rows = {
    'YOLOv8m': dict(config='yolov8_m_200e_entropy-fusion'),
    'With PSA': dict(config='yolov8-psa_m_200e_entropy-fusion'),
    'With PSA and C2f_UIB': dict(config='yolov8-psa-uib_m_200e_entropy-fusion'),
    'With PSA and HATHead': dict(config='yolov8-psa-hat_m_200e_entropy-fusion'),
    'With all three': dict(config='yolov8-hpc_m_200e_entropy-fusion'),
    'With PSA, C2f_UIB and SlimHATHead': dict(config='yolov8-hpc-slim_m_200e_entropy-fusion'),
}
