_base_ = './coal-rock.py'

parts = {
    'PFVnet': dict(_delete_=True, config='clahe_pfvnet-fast_dust_cpu'),
    'PFVnet on haze': dict(config='pfvnet-fast_cpu'),
    'PFVnet from haze': dict(_delete_=True, config='clahe_pfvnet-fast_dust_cpu', weights='PFVnet on haze'),
    'PFVnet alone': dict(config='pfvnet-fast_dust_cpu'),
}
rows = {
    'DeepLabV3+': dict(config='deeplabv3plus_r18_cpu'),
    'Trained with PFVnet': dict(
        config='pfvnet-fast-joint_deeplabv3plus_r18_cpu', enhancer='PFVnet alone', weights='DeepLabV3+'
    ),
    'Trained in dust': dict(config='deeplabv3plus_r18_dust_cpu', weights='DeepLabV3+'),
}
