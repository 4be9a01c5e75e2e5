onnx_config = dict(
    type='onnx', opset_version=17, save_file='end2end.onnx', input_names=['input'], output_names=['dets', 'labels']
)
codebase_config = dict(
    type='mmdet',
    task='ObjectDetection',
    model_type='end2end',
    module=['mine_mm.deploy'],
    # A model's own test_cfg outranks these, where it has them.
    post_processing=dict(
        score_threshold=0.001,
        confidence_threshold=0.005,
        iou_threshold=0.5,
        max_output_boxes_per_class=300,
        pre_top_k=3000,
        keep_top_k=300,
        background_label_id=-1,
    ),
)
