"""Times us and each peer side by side, in turns, and prints the ratios with their range and the peak memory.

Weights and exports are kept in --out, and made only if they are missing. docs/speed.md has the method.
"""

import argparse
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from turns import Contender, report, take_turns

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image, write_image
from mine_mm.data.video.files import writing_video
from mine_mm.demo.coal_face import write_coal_face_data

WIDE = [384, 640]
STOCK = {
    'faster-rcnn_r50_100e': 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py',
    'fcos_r50_100e': 'mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py',
    'deeplabv3plus_r50_200e': 'mmseg::deeplabv3plus/deeplabv3plus_r50-d8_4xb4-80k_ade20k-512x512.py',
}
FORMS = {  # our back end, Ultralytics' name for it, and whether in INT8
    'OpenVINO': ('openvino', 'openvino', False),
    'OpenVINO, INT8': ('openvino', 'openvino', True),
    'ONNX Runtime': ('onnxruntime', 'onnx', False),
}


def made(path: str, maker: Contender) -> str:
    if not Path(path).exists():
        maker.once()
    return path


def mine_mm(*words: str) -> Contender:
    return Contender('ours.command', words)


class Comparison:
    """Each row of the table is a method. The working folder holds what they make."""

    training_flags: tuple[str, ...] = ()

    def __init__(self, data: Path, peer_python: Path, rounds: int) -> None:
        self.peer_python, self.rounds = str(peer_python), rounds
        if not Path('data').exists():  # Ultralytics writes into the data's folder
            shutil.copytree(data, 'data')
        shutil.copytree('data/images/train', 'unlabelled', dirs_exist_ok=True)  # what INT8 is calibrated on
        self.data = str(Path('data', 'data.yaml').absolute())
        self.images = [str(record.image) for record in read_detection_data(Path(self.data)).splits['val']]
        write_image('frame.png', cv2.resize(read_image(self.images[0]), (1920, 1080)))

    def peer(self, function: str, *arguments: Any) -> Contender:
        return Contender(f'peers.{function}', arguments, self.peer_python)

    def race(self, title: str, sides: Mapping[str, Contender], units: int, notes: Mapping | None = None) -> None:
        report(title, take_turns(sides, units=units, rounds=self.rounds), notes)

    def accuracy(self, writer: Contender) -> str:
        writer.once()
        return Contender('evaluators.accuracy', (self.data,)).once()['result']

    def our_accuracy(self, model: str, exact: bool = False) -> str:
        return self.accuracy(Contender('ours.write_detections', (model, self.images, exact)))

    def peer_accuracy(self, model: str) -> str:
        return self.accuracy(self.peer('write_detections', model, 320, self.images))

    def untrained_peer(self, name: str) -> str:
        return made(f'{name}.pt', self.peer('save_untrained', name, f'{name}.pt'))

    def converted(self, weights: str) -> str:
        return made(f'{weights}h', mine_mm('convert', weights, '--out', f'{weights}h'))

    def trained_peer(self, name: str) -> str:
        return made(f'{name}.pt', self.peer('train', name, self.data))

    def swift_training(self) -> Contender:
        """For as many epochs as the peers."""
        flags = '--data', self.data, '--work-dir', 'swift', '--epochs', '30', *self.training_flags
        return mine_mm('train', 'yolov8-swift_t_cpu', *flags)

    def swift(self) -> str:
        return made('swift/last.pth', self.swift_training())

    def dark_pipeline(self) -> str:
        arguments = 'lienet_yolov8-hfe_s_300e', {'model.enhancer.map_stride': 8}, 'dark.pth'
        return made('dark.pth', Contender('ours.save_untrained', arguments))

    def our_export(self, checkpoint: str, form: str, size: list[int]) -> str:
        backend, _, int8 = FORMS[form]
        out = f'{Path(checkpoint).with_suffix("")}_ours_{backend}{"_int8" * int8}'
        flags = [
            '--backend',
            backend,
            '--shape',
            f'{size[1]}x{size[0]}',
            '--out',
            out,
            *['--int8', 'unlabelled'] * int8,
        ]
        return made(out, mine_mm('export', checkpoint, *flags))

    def peer_export(self, weights: str, form: str, size: list[int]) -> str:
        _, backend, int8 = FORMS[form]
        out = f'{Path(weights).stem}_peer{"_int8" * int8}{".onnx" if backend == "onnx" else "_openvino_model"}'
        return made(out, self.peer('export', weights, backend, size, self.data if int8 else None, out))

    def training(self) -> None:
        for folder in (Path('swift'), *Path().glob('yolov8n_peer*_model')):  # and so the exports of the earlier weights
            shutil.rmtree(folder, ignore_errors=True)
        Path('yolov8n_peer.onnx').unlink(missing_ok=True)
        runs = {
            'ours': [self.swift_training().once()],
            'Ultralytics YOLOv8n': [self.peer('train', 'yolov8n', self.data).once()],
        }
        scores = self.our_accuracy('swift/last.pth'), self.peer_accuracy('yolov8n.pt')
        report('Training from scratch, the whole process, once', runs, dict(zip(runs, scores, strict=True)))

    def steps(self) -> None:
        if not Path('faces').exists():
            write_coal_face_data(Path('faces'), dict(train=200, val=2))
        for name, stock in STOCK.items():
            data = 'faces' if stock.startswith('mmseg') else self.data
            sides = {
                'stock': Contender('training_steps.stock', (stock, data)),
                'ours': Contender('training_steps.ours', (name, data, None)),
                'ours, in float32': Contender('training_steps.ours', (name, data, 'float32')),
            }
            self.race(f'A training step of {name}', sides, 1)

    def checkpoint(self) -> None:
        weights = self.untrained_peer('yolov8s')
        sides = {
            'Ultralytics': self.peer('predict', weights, 640, ['frame.png']),
            'ours': Contender('ours.predict', (self.converted(weights), ['frame.png'])),
        }
        self.race('A YOLOv8s checkpoint, from a 1080p frame to boxes', sides, 10)

    def swift_checkpoint(self) -> None:
        """The models of `equal_accuracy`, which scores them. Here they are untrained, so that it takes a minute."""
        ours = made('swift.pth', Contender('ours.save_untrained', ('yolov8-swift_t_cpu', {}, 'swift.pth', 2)))
        sides = {}
        for name in ('yolov8n', 'yolo26n'):
            weights = made(f'{name}-2.pt', self.peer('save_untrained', name, f'{name}-2.pt', 2))
            sides[name] = self.peer('predict', weights, 320, self.images[:50])
        sides['ours'] = Contender('ours.predict', (ours, self.images[:50]))
        self.race('Checkpoints of equal accuracy, from a picture to boxes', sides, 50)

    def dark(self) -> None:
        weights, checkpoint = self.untrained_peer('yolov8s'), self.dark_pipeline()
        sides = {
            'Zero-DCE, Ultralytics': self.peer('enhance_and_predict', weights, WIDE, 'frame.png', None),
            'ours': Contender('ours.predict', (checkpoint, ['frame.png'])),
        }
        self.race('Enhancing and detecting, from checkpoints', sides, 4)
        for form, precision in (('OpenVINO', 'float'), ('OpenVINO, INT8', 'int8')):
            theirs = self.peer_export(weights, form, WIDE)
            sides = {
                'Zero-DCE, Ultralytics': self.peer('enhance_and_predict', theirs, WIDE, 'frame.png', precision),
                'ours': Contender('ours.predict', (self.our_export(checkpoint, form, WIDE), ['frame.png'])),
            }
            self.race(f'Enhancing and detecting, exported: {form}', sides, 10)

    def exported(self) -> None:
        weights = self.untrained_peer('yolov8s')
        for form in FORMS:
            sides = {
                'Ultralytics': self.peer('predict', self.peer_export(weights, form, WIDE), WIDE, ['frame.png']),
                'ours': Contender(
                    'ours.predict', (self.our_export(self.converted(weights), form, WIDE), ['frame.png'])
                ),
            }
            self.race(f'The same YOLOv8s, exported: {form}', sides, 10)

    def equal_accuracy(self) -> None:
        ours, peers = self.swift(), {name: self.trained_peer(name) for name in ('yolov8n', 'yolo26n')}
        for form in FORMS:
            models = {name: self.peer_export(weights, form, [320, 320]) for name, weights in peers.items()}
            sides = {name: self.peer('predict', model, 320, self.images[:50]) for name, model in models.items()}
            notes = {name: self.peer_accuracy(model) for name, model in models.items()}
            export = self.our_export(ours, form, [320, 320])
            sides['ours'], notes['ours'] = (
                Contender('ours.predict', (export, self.images[:50])),
                self.our_accuracy(export),
            )
            self.race(f'Exported, trained on the same data: {form}', sides, 50, notes)

    def exactness(self) -> None:
        """What predicting fast costs in accuracy."""
        for model in ('workers', self.swift()):
            print(
                f'\n{model}\n  by default: {self.our_accuracy(model)}\n  exact: {self.our_accuracy(model, exact=True)}'
            )

    def smoke(self) -> None:
        frame, rng = read_image('frame.png'), np.random.default_rng(0)
        with writing_video(Path('video.mp4'), 1 / 25) as add:
            for number in range(100):
                add(cv2.add(np.roll(frame, 3 * number, 1), rng.integers(0, 6, frame.shape, np.uint8)), number / 25)
        ours = made(
            'smoke.pth', Contender('ours.save_untrained', ('yolov8-hpc-slim_m_200e_entropy-fusion', {}, 'smoke.pth'))
        )
        sides = {
            'NumPy, Ultralytics': self.peer('find_smoke', self.untrained_peer('yolov8m'), 'video.mp4'),
            'ours': Contender('ours.find_smoke', (ours, 'video.mp4')),
        }
        self.race('Smoke, from a 1080p video file to boxes, for a frame', sides, 8)

    def scoring(self) -> None:
        sides = {side: Contender('evaluators.score', (side, 5000)) for side in ('CocoMetric', 'ours')}
        turns = take_turns(sides, units=1, rounds=min(self.rounds, 3))
        report('Scoring 5,000 images', turns, {side: Path(f'{side}.txt').read_text('utf-8') for side in sides})


ROWS = [
    'training',
    'steps',
    'checkpoint',
    'swift_checkpoint',
    'dark',
    'exported',
    'equal_accuracy',
    'exactness',
    'smoke',
    'scoring',
]


def run_rows(kind: type[Comparison], rows: list[str], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument('data', type=Path, help='workers-dark: a YOLO folder with a data.yaml and images/train')
    parser.add_argument(
        'peer_python', type=Path, help='of an environment with ultralytics, onnxruntime, openvino, nncf'
    )
    parser.add_argument('--rows', nargs='+', choices=rows, default=rows)
    parser.add_argument('--rounds', type=int, default=7)
    parser.add_argument('--out', type=Path, default=Path('work_dirs', 'speed'))
    args = parser.parse_args()
    paths = args.data.absolute(), args.peer_python.absolute()
    args.out.mkdir(parents=True, exist_ok=True)
    os.chdir(args.out)
    comparison = kind(*paths, args.rounds)
    for row in args.rows:
        getattr(comparison, row)()


if __name__ == '__main__':
    run_rows(Comparison, ROWS, __doc__)
