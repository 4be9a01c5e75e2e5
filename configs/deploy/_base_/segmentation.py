onnx_config = dict(
    type='onnx', opset_version=17, save_file='end2end.onnx', input_names=['input'], output_names=['output']
)
# The graph gives logits: resizing those, and not their argmax, keeps the checkpoint's edges.
codebase_config = dict(type='mmseg', task='Segmentation', with_argmax=False, module=['mine_mm.deploy'])
