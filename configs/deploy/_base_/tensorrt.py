# `mine-mm export` narrows the range to a static graph's one shape.
input_range = dict(min_shape=[1, 3, 128, 128], opt_shape=[1, 3, 640, 640], max_shape=[1, 3, 1920, 1920])
backend_config = dict(
    type='tensorrt',
    common_config=dict(fp16_mode=False, max_workspace_size=1 << 30),
    model_inputs=[dict(input_shapes=dict(input=input_range))],
)
