_base_ = './low-light-table3.py'

rows = {'Zero-DCE': dict(config='zero-dce_cpu'), 'LIENet': dict(config='lienet_cpu')}
