_base_ = './yolov8_n_muon_cpu.py'

model = dict(
    data_preprocessor=dict(mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375], pad_value=0),
    backbone=dict(
        type='YOLOv8TimmBackbone',
        name='mobilenetv4_conv_small',
        init_cfg=dict(type='Pretrained', checkpoint='hf://timm/mobilenetv4_conv_small.e2400_r224_in1k'),
    ),
)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={'backbone.body': dict(lr_mult=0.3)}))
