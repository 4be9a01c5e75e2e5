title = 'Coal and rock, clean and through dust'
task = 'segmentation'

conditions = {'clean': None, 'dust': dict(type='DustMistSynthesis')}
parts = {'PFVnet': dict(config='pfvnet_finetune_100k', options=dict(degradation=conditions['dust']))}
rows = {
    'DeepLabV3+': dict(config='deeplabv3plus_r50_200e'),
    'Behind CLAHE': dict(model='DeepLabV3+', enhancer='clahe'),
    'Behind the dark channel prior': dict(model='DeepLabV3+', enhancer='dark-channel'),
    'Behind CLAHE and PFVnet': dict(model='DeepLabV3+', enhancer='PFVnet'),
}
