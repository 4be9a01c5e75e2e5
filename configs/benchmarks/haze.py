title = 'Removing haze'
task = 'enhancement'
metrics = ['PSNR', 'SSIM']

rows = {
    'The input': dict(),
    'CLAHE': dict(model='clahe'),
    'Dark channel prior': dict(model='dark-channel'),
    'dedust': dict(model='dedust'),
}
