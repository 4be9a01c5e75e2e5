_base_ = './enhancement_openvino_static.py'

onnx_config = dict(dynamic_axes=dict(input={2: 'height', 3: 'width'}, output={2: 'height', 3: 'width'}))
