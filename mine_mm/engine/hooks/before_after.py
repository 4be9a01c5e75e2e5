"""Pictures of test images before and after the model."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dist import get_rank, get_world_size, master_only
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner

from mine_mm.data.images import write_image
from mine_mm.imaging.draw import CELL_WIDTH, contact_sheet, resize_within


def as_picture(image: torch.Tensor) -> np.ndarray:
    """Grey levels (3, H, W) as uint8 (H, W, 3)."""
    return image.cpu().float().round().byte().permute(1, 2, 0).contiguous().numpy()


def before_and_after(runner: Runner, image: torch.Tensor, sample: Any) -> tuple[np.ndarray, np.ndarray]:
    """A host model's input without its padding, and the same after its enhancer, or the same array if it has none."""
    model = runner.model.module if is_model_wrapper(runner.model) else runner.model
    width, height = (np.array(sample.get('scale_factor', 1)) * sample.ori_shape[::-1]).round().astype(int)
    image = image[:, :height, :width]  # BGR bytes
    before = as_picture(image)
    if not hasattr(model, 'enhancer'):
        return before, before
    return before, as_picture(model.enhance(image.flip(0)[None].to(model.input_scale) / 255)[0].flip(0) * 255)


class BeforeAfterHook(Hook):
    """Writes `sheet`, in the run's folder, from `count` images, evenly spaced over the test set. A subclass draws them.

    Args:
        out_dir: A folder that gets the two pictures of every image.
        wait_time: Seconds for which to show each in a window, or None for no window.
    """

    def __init__(
        self,
        *,
        count: int = 8,
        out_dir: str | None = None,
        wait_time: float | None = None,
        sheet: str = 'before_after.jpg',
    ) -> None:
        self.sheet = sheet
        self.count = count
        self.out_dir = out_dir
        self.wait_time = wait_time

    def draw(self, runner: Runner, image: torch.Tensor, sample: Any) -> list[tuple[np.ndarray, str]]:
        """Two BGR pictures with their captions, from the model's input and its output."""
        raise NotImplementedError

    def before_test(self, runner: Runner) -> None:
        share = len(runner.test_dataloader.sampler)
        self.wanted = set(np.linspace(0, share - 1, self.count).astype(int).tolist())
        self.seen = 0
        self.cells: list[tuple[np.ndarray, str]] = []
        if self.out_dir:
            Path(self.out_dir).mkdir(parents=True, exist_ok=True)

    def after_test_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None) -> None:
        for image, sample in zip(data_batch['inputs'], outputs, strict=True):
            if self.seen in self.wanted or self.out_dir or self.wait_time is not None:
                self._show(runner, self.draw(runner, image, sample), Path(sample.img_path).stem)
            self.seen += 1

    def _show(self, runner: Runner, cells: list[tuple[np.ndarray, str]], stem: str) -> None:
        if self.seen in self.wanted:
            self.cells += [(resize_within(picture, CELL_WIDTH, CELL_WIDTH), caption) for picture, caption in cells]
        pair = np.hstack([picture for picture, _ in cells])
        number = self.seen * get_world_size() + get_rank()  # two images may share a stem
        if self.out_dir and number < len(runner.test_dataloader.dataset):
            write_image(Path(self.out_dir, f'{number:06d}_{stem}.jpg'), pair)
        if self.wait_time is not None:
            runner.visualizer.show(pair[..., ::-1], win_name=stem, wait_time=self.wait_time)

    @master_only
    def after_test(self, runner: Runner) -> None:
        pictures, captions = zip(*self.cells, strict=True)
        write_image(Path(runner.work_dir, self.sheet), contact_sheet(pictures, 4, CELL_WIDTH, captions))
