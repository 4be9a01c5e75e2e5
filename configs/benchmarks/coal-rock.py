title = 'Coal and rock, clean and through dust'
task = 'segmentation'

# As in the paper, PFVnet learns from pairs of hazy and clear pictures first, which `--pretrain-data` names.
conditions = {'clean': None, 'dust': dict(type='DustMistSynthesis')}
parts = {
    'PFVnet on haze': dict(config='pfvnet_haze_100k', pretrains=True),
    'PFVnet': dict(config='pfvnet_finetune_100k', options=dict(degradation=conditions['dust'])),
}
parts['PFVnet from haze'] = dict(parts['PFVnet'], weights='PFVnet on haze')
rows = {
    'DeepLabV3+': dict(config='deeplabv3plus_r50_200e'),
    'Behind CLAHE': dict(model='DeepLabV3+', enhancer='clahe'),
    'Behind the dark channel prior': dict(model='DeepLabV3+', enhancer='dark-channel'),
    'Behind CLAHE and PFVnet': dict(model='DeepLabV3+', enhancer='PFVnet'),
    'Behind CLAHE and PFVnet from haze': dict(model='DeepLabV3+', enhancer='PFVnet from haze'),
}
