"""Write `0.1.0.tar.xz`: what release 0.1.0 stores, and the results that it gives.

Run it in an empty folder, with the Python of an install of commit 18f442f: `python make_fixtures.py ARCHIVE`.
The models are trained on generated scenes. Each large tensor is made to repeat its first values after every step, so
that whole networks compress to little.
"""

import json
import re
import shutil
import sys
import tarfile
from pathlib import Path

import cv2
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from mine_mm.apis import Inferencer
from mine_mm.cli.main import main
from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.demo.coal_face import write_coal_face_data
from mine_mm.demo.roadway import write_roadway_data
from mine_mm.demo.smoke import write_smoke_data

PERIOD = 127
CHILD = """_base_ = 'mine_mm::yolov8_hfe/lienet_yolov8-hfe_n_cpu.py'

data = dict(root='scenes')
image_size = 96
model_scale = 't'
clahe = dict(tiles=4)
train_cfg = dict(max_epochs=60, val_interval=30)
train_dataloader = dict(batch_size=4)
optim_wrapper = dict(dtype='float32')
vis_backends = [dict(type='LocalVisBackend'), dict(type='TensorboardVisBackend')]
"""
SMALL = '--image-size 96 --batch-size 4 --cfg-options optim_wrapper.dtype=float32'
NARROW = (
    'model.pretrained=None crop_size=64 model.backbone.stem_channels=8 model.backbone.base_channels=8 '
    'model.decode_head.in_channels=64 model.decode_head.c1_in_channels=8 model.decode_head.channels=16 '
    'optim_wrapper.optimizer.lr=0.02 custom_hooks.1.momentum=0.5'
)
UNFINISHED = f'train yolov8_n_cpu --data scenes --work-dir unfinished --epochs 4 {SMALL} model_scale=t'


@torch.no_grad()
def repeat_first_values(optimizer, *_):
    for parameter, state in optimizer.state.items():
        for tensor in (parameter, *state.values()):
            if tensor.dim() > 1:
                tensor.copy_(tensor.flatten()[torch.arange(tensor.numel()) % PERIOD].view(tensor.shape))


def interrupt_third_epoch(optimizer, *_):
    if next(iter(optimizer.state.values()))['step'] == 5:
        raise KeyboardInterrupt


def run(command, code=0):
    assert main(command.split()) == code, command


def train():
    write_roadway_data(Path('scenes'), dict(train=8, val=2))
    write_coal_face_data(Path('faces'), dict(train=4, val=2))
    write_smoke_data(Path('sequences'), dict(train=1, val=1))
    Path('child.py').write_text(CHILD)
    with register_optimizer_step_post_hook(repeat_first_values):
        run('train lienet_cpu --data scenes --work-dir lienet --epochs 3 --image-size 96 --cfg-options clahe.tiles=4')
        run('train child.py --work-dir workers --enhancer lienet/last.pth')
        thin = 'model.generator.thumbnail=32 model.generator.pmc_depths=[1,1,0]'
        run(f'train pfvnet-fast_dust_cpu --data faces --work-dir pfvnet --epochs 3 {SMALL} {thin}')
        behind = 'pfvnet-fast_deeplabv3plus_r18_cpu --enhancer pfvnet/last.pth'
        run(f'train {behind} --data faces --work-dir coal --epochs 60 {SMALL} {NARROW} train_cfg.val_interval=60')
        smoke = 'model_scale=t train_cfg.val_interval=60'
        run(f'train yolov8-hpc_n_smoke_cpu --data sequences --work-dir smoke --epochs 60 {SMALL} {smoke}')
        with register_optimizer_step_post_hook(interrupt_third_epoch):
            run(UNFINISHED, code=130)


def wake(path):
    """So short a training leaves faint boxes that fill the picture. Make them small, and their scores far apart."""
    checkpoint = torch.load(path, weights_only=False)
    for name, value in checkpoint['state_dict'].items():
        if re.search(r'box_branches\.\d\.\d\.bias', name):
            value -= torch.arange(16).repeat(4)
        elif re.search(r'class_branches\.\d\.\d\.bias', name):
            value.fill_(-3)
        elif re.search(r'class_branches\.\d\.\d\.weight', name):
            value *= 3
    torch.save(checkpoint, path)


def label_with_model(model, images, labels):
    """So short a training would score 0, as any wrong model does. Against some of its own boxes it does not."""
    for result in Inferencer(model, score_thr=0, exact=True)(images):
        boxes = result.boxes.reshape(-1, 2, 2) / result.image.shape[1::-1]
        ranks = range(len(result))[:6:2]
        rows = [[result.labels[rank], *boxes[rank].mean(0), *(boxes[rank, 1] - boxes[rank, 0])] for rank in ranks]
        text = ''.join(' '.join(map(str, row)) + '\n' for row in rows)
        Path(labels, Path(result.source).stem + '.txt').write_text(text)


def record():
    wake('workers/best.pth')
    wake('smoke/best.pth')
    run('export workers/best.pth --out exported')
    label_with_model('workers/best.pth', 'scenes/images/val', 'scenes/labels/val')
    (camera,) = Path('sequences/val').iterdir()
    label_with_model('smoke/best.pth', camera, camera)
    expected = {}
    for name, data in dict(workers='scenes', exported='scenes', smoke='sequences', coal='faces').items():
        model = name if name == 'exported' else f'{name}/best.pth'
        run(f'test {name}/config.py {model} --data {data} --work-dir scores/{name}')
        images = sorted(path for path in Path(data).rglob('*.??g') if 'val' in path.parts)
        result = Inferencer(model, score_thr=0, exact=True)(images[0].parent)[-1]
        expected[name] = dict(data=data, images=images[0].parent.as_posix())
        expected[name]['metrics'] = json.loads(Path(f'scores/{name}/metrics.json').read_bytes())
        if name == 'coal':
            cv2.imwrite('mask.png', result.mask)
        else:
            expected[name]['detections'] = [[label, float(score), *map(float, box)] for label, score, box in result][:5]
    shutil.copytree('unfinished', 'resumed')
    run(f'{UNFINISHED} --resume'.replace('unfinished', 'resumed'))
    logs = read_checkpoint('resumed/last.pth')['message_hub']['log_scalars']
    expected['resumed'] = {name: logs[f'train/{name}'].data[0].tolist() for name in ('loss', 'lr')}
    expected['resumed']['command'] = UNFINISHED
    Path('expected.json').write_text(json.dumps(expected, indent=1))


def pack(archive):
    runs = [f'{name}/{file}' for name in ('workers', 'smoke', 'coal') for file in ('best.pth', 'config.py')]
    rest = 'unfinished/last.pth unfinished/config.py exported child.py scenes faces mask.png expected.json'
    with tarfile.open(archive, 'w:xz', preset=9) as tar:
        for name in (*runs, *rest.split(), 'sequences/classes.txt', 'sequences/val'):
            tar.add(name)


if __name__ == '__main__':
    train()
    record()
    pack(sys.argv[1])
