"""From a 1080p frame to boxes on OpenVINO: LIENet + YOLOv8s-HFE beside Zero-DCE and Ultralytics' YOLOv8s.

Both work at 640x384, with untrained weights, which find nothing.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import cv2
import torch
from timing import build_model, compare_times

from mine_mm.data.images import read_image, write_image
from mine_mm.demo.roadway import CLASSES, write_roadway_data
from mine_mm.deploy.exporting import export
from mine_mm.engine.checkpoint_model import CheckpointModel
from mine_mm.engine.checkpoints import CLASS_LAYER, write_checkpoint
from mine_mm.enhancers import LIENet
from mine_mm.runtime import ExportedModel

CONFIG, SHAPE = 'lienet_yolov8-hfe_s_300e', (640, 384)


def export_ours(folder: Path) -> dict[str, ExportedModel]:
    config = folder / 'config.py'
    config.write_text(
        f"_base_ = 'mine_mm::yolov8_hfe/{CONFIG}.py'\nmodel = dict(enhancer=dict(map_stride=8))\n", 'utf-8'
    )
    weights = build_model(str(config), {'model.bbox_head.num_classes': len(CLASSES)}).state_dict()
    for key in filter(CLASS_LAYER.search, weights):  # or every point ties, just over the threshold
        weights[key].fill_(-12 if key.endswith('bias') else 1e-3)
    write_checkpoint(dict(state_dict=weights, meta=dict(dataset_meta=dict(classes=CLASSES))), folder / 'model.pth')
    for precision, data in (('fp32', None), ('INT8', dict(root=str(folder / 'data')))):
        model = CheckpointModel(folder / 'model.pth', config=str(config))
        export(model, folder / precision, 'openvino', shape=SHAPE, int8=data)
    return {precision: ExportedModel(folder / precision) for precision in ('fp32', 'INT8')}


def main(peer_python: Path, folder: Path, rounds: int) -> None:
    write_roadway_data(folder / 'data', dict(train=8, val=10))
    (folder / 'data/data.yaml').write_text(f'train: images/train\nval: images/val\nnames: {list(CLASSES)}\n', 'utf-8')
    frame = cv2.resize(read_image(folder / 'data/images/val/val_0000.jpg'), (1920, 1080))
    write_image(folder / 'frame.png', frame)
    zero_dce = LIENet(curve='quadratic', passes=8).eval()
    torch.onnx.export(zero_dce, (torch.rand(1, 3, *SHAPE[::-1]),), folder / 'zero-dce.onnx', dynamo=False)
    ours = export_ours(folder)

    command = [peer_python, Path(__file__).with_name('exported_peer.py'), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as peer:

        def ask(precision: str) -> float:
            assert peer.stdin and peer.stdout
            print(precision, file=peer.stdin)
            return float(peer.stdout.readline())

        assert peer.stdout and peer.stdout.readline() == 'ready\n', 'the peer did not start'
        jobs = {f'The peer, {precision}': partial(ask, precision) for precision in ('int8', 'float')}
        compare_times(jobs | {f'Ours, {name}': partial(model, frame) for name, model in ours.items()}, rounds)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        'peer_python', type=Path, help='the Python of an environment with ultralytics, openvino and nncf'
    )
    parser.add_argument('--rounds', type=int, default=30)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(args.peer_python, Path(scratch), args.rounds)
