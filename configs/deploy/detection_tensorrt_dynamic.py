_base_ = './detection_tensorrt_static.py'

onnx_config = dict(dynamic_axes=dict(input={2: 'height', 3: 'width'}, dets={1: 'count'}, labels={1: 'count'}))
