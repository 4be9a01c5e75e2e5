onnx_config = dict(
    type='onnx', opset_version=17, save_file='end2end.onnx', input_names=['input'], output_names=['output']
)
codebase_config = dict(type='mmagic', task='SuperResolution', module=['mine_mm.deploy', 'mine_mm.magic'])
