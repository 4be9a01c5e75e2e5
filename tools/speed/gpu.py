"""The table of `compare.py` for a GPU, which both sides pick by themselves. docs/speed.md has the method."""

import os
import shutil
from pathlib import Path

import cv2
from compare import WIDE, Comparison, run_rows
from turns import Contender

from mine_mm.data.images import read_image, write_image

COPIES = 8  # of the training images, so that the end of an epoch is rare among the timed steps
LOADERS = ['train_dataloader.num_workers=8', 'train_dataloader.persistent_workers=True']  # Ultralytics' number


class GpuComparison(Comparison):
    training_flags = ('--cfg-options', *LOADERS)

    def photos(self) -> str:
        """The data as JPEG files, as cameras and data sets have them."""
        if not Path('photos').exists():
            shutil.copytree('data', 'photos', ignore=shutil.ignore_patterns('*.png', '*.cache', '*.npy'))
            for file in Path('data', 'images').glob('*/*.png'):
                write_image(image := Path('photos', file.relative_to('data')).with_suffix('.jpg'), read_image(file))
                labels = Path('photos', 'labels', file.parent.name, f'{file.stem}.txt')
                for number in range(1, COPIES if file.parent.name == 'train' else 0):
                    for each in (image, labels):
                        each.with_stem(f'{file.stem}_{number}').hardlink_to(each)
        return str(Path('photos', 'data.yaml').absolute())

    def images_a_second(self) -> None:
        for scale in 'ns':
            shutil.rmtree(folder := f'steps_{scale}', ignore_errors=True)
            flags = f'yolov8_{scale}_300e', '--data', self.photos(), '--batch-size', '16', '--work-dir', folder
            sides = {
                'ours': Contender('ours.train_steps', flags),
                'Ultralytics': self.peer('train_steps', f'yolov8{scale}', self.photos()),
            }
            self.race(f'A training step of YOLOv8{scale} at 640, on 16 images', sides, 150)

    def frame(self) -> None:
        weights, frames = self.untrained_peer('yolov8s'), ['frame.png']
        sides = {
            'ours': Contender('ours.predict', (self.converted(weights), frames)),
            'Ultralytics': self.peer('predict', weights, 640, frames),
        }
        self.race('A YOLOv8s checkpoint, from a 1080p frame to boxes', sides, 50)

    def folder(self) -> None:
        for file in self.images[:128]:
            write_image(Path('frames', f'{Path(file).stem}.jpg'), cv2.resize(read_image(file), (1920, 1080)))
        weights = self.untrained_peer('yolov8s')
        sides = {
            'ours': Contender('ours.predict_folder', (self.converted(weights), 'frames')),
            'Ultralytics, batch 16': self.peer('predict_folder', weights, 'frames', 16),
        }
        self.race('The same on a folder of 128 such JPEG files', sides, 1)

    def enhanced(self) -> None:
        sides = {
            'ours': Contender('ours.predict', (self.dark_pipeline(), ['frame.png'])),
            'Zero-DCE, Ultralytics': self.peer(
                'enhance_and_predict', self.untrained_peer('yolov8s'), WIDE, 'frame.png', None
            ),
        }
        self.race('Enhance and detect', sides, 50)


if __name__ == '__main__':
    os.environ.setdefault('MINE_MM_CUDA_GRAPHS', '1')
    run_rows(GpuComparison, ['images_a_second', 'training', 'frame', 'folder', 'enhanced'], __doc__)
