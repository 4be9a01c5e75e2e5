"""What `mine-mm predict` writes."""

import itertools
import json
import os
import shutil
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from mine_mm.data.images import write_image, write_mask
from mine_mm.data.labels.writers import write_classes, write_voc, write_yolo
from mine_mm.data.naming import fold
from mine_mm.data.records import Box
from mine_mm.data.video.frame_times import writing_times
from mine_mm.errors import UserError
from mine_mm.runtime import Detections, Enhancement, Result, Segmentation

from .inputs import is_video

LINES_FILE = 'predictions.jsonl'
LABEL_WRITERS = {'voc': ('.xml', write_voc), 'yolo': ('.txt', write_yolo)}

Written = Generator[tuple[Result, dict[str, Path]]]


def _changed_at(file: Path) -> int:
    status = file.lstat()
    return max(status.st_mtime_ns, status.st_ctime_ns)


def _earlier_outputs(out: Path) -> set[Path]:
    """The pictures, videos and masks that an earlier run in `out` wrote, and that nothing has touched since."""
    names: set[str] = set()
    if not os.path.lexists(file := out / LINES_FILE):
        return set()
    with suppress(ValueError, LookupError, TypeError), file.open(encoding='utf-8') as lines:  # the last may be torn
        for line in map(json.loads, lines):
            if line['source'] and 'frame' in line:
                names.update(map(str, [line['output'], line.get('mask', line['output'])]))
    if file.is_symlink() or (file.stat().st_size and not names):
        raise UserError(f'{file} was not written by `mine-mm predict`. Name another folder with --out.')
    ended, outputs = _changed_at(file), (out / name for name in names)
    return {each.resolve() for each in outputs if os.path.isfile(each) and _changed_at(each) <= ended}


def check_apart(out: Path, inputs: Iterable[Path]) -> None:
    for path in inputs:
        if path.is_dir() and out.resolve().exists() and path.samefile(out.resolve()):
            raise UserError(f'{out} is an input, and results would mix with it. Name another folder with --out.')


class OutputFolder:
    """Results go under their inputs' stems, numbered where that would overwrite anything but an earlier result.

    With `labels`, the folder `labelled` gets the images and their boxes, as a data set for a person to correct.
    """

    def __init__(self, out: Path, labels: str | None = None) -> None:
        self.out, self.labels = out, labels
        if labels and (out / 'labelled').exists():
            raise UserError(
                f'{out / "labelled"} exists, and may hold corrected labels. Name another folder with --out.'
            )
        self.replaceable = _earlier_outputs(out)
        self.numbers: dict[str, Iterator[int]] = {}
        self.taken: set[str] = set()

    def inputs_among(self, files: Iterable[Path], named: Sequence[Path]) -> list[Path]:
        """`files` less the earlier results that only lie in a folder of `named`. Those kept are never overwritten."""
        is_input = any(path.resolve().is_relative_to(self.out.resolve()) for path in named)
        kept = [file for file in files if is_input or file.resolve() not in self.replaceable or file in named]
        self.replaceable -= {file.resolve() for file in kept}
        return kept

    def write(self, results: Iterable[Result], tick: Callable[[], None]) -> int:
        """Write the results, with a `tick` after each, and give their number. Without any, nothing is touched."""
        count, lines = 0, None
        with ExitStack() as stack:
            for source, group in itertools.groupby(results, lambda result: result.source):
                assert source
                if not lines:
                    file = self.out / LINES_FILE
                    lines = stack.enter_context(file.open('w', 1, encoding='utf-8', errors='backslashreplace'))
                    stack.callback(file.touch)  # a video is finished after its last line
                with closing((self._video if is_video(source) else self._stills)(source, group)) as written:
                    for result, files in written:
                        names = {key: file.relative_to(self.out).as_posix() for key, file in files.items()}
                        lines.write(json.dumps(result.to_json() | names, ensure_ascii=False) + '\n')
                        count += 1
                        tick()
        return count

    def _is_free(self, path: Path) -> bool:
        if path.is_dir() and any(path.iterdir()):  # a video's masks
            return all(map(self._is_free, path.iterdir()))
        return not os.path.lexists(path) or path.resolve() in self.replaceable

    def _free_stem(self, stem: str, *patterns: str) -> str:
        for number in self.numbers.setdefault(fold(stem), itertools.count(1)):
            name = stem if number == 1 else f'{stem}_{number}'
            files = [self.out / pattern.replace('*', name) for pattern in patterns]
            if fold(name) not in self.taken and all(map(self._is_free, files)):
                break
        self.taken.add(fold(name))
        return name

    def _stills(self, source: Path, results: Iterable[Result]) -> Written:
        for result in results:
            suffix = '.png' if isinstance(result, Enhancement) else '.jpg'
            stem = self._free_stem(source.stem, f'*{suffix}', 'masks/*.png')
            write_image(picture := self.out / f'{stem}{suffix}', result.draw())
            if self.labels:
                shutil.copyfile(source, self._label(result, self.out / 'labelled' / f'{stem}{source.suffix}'))
            yield result, dict(output=picture) | self._mask(result, f'{stem}.png')

    def _video(self, source: Path, results: Iterable[Result]) -> Written:
        from mine_mm.data.video.files import Video, writing_video

        stem = self._free_stem(source.stem, '*.mp4', 'masks/*')
        times: Any = None
        with ExitStack() as stack:
            file = self.out / f'{stem}.mp4'
            add = stack.enter_context(writing_video(file, Video(source).interval, quick=True))
            for result in results:
                add(result.draw(), result.seconds or 0)
                name = f'{result.frame:07d}.png'
                if self.labels:
                    write_image(frame := self._label(result, self.out / 'labelled' / stem / name), result.image)
                    times = times or stack.enter_context(writing_times(frame.parent))
                    times.writerow([name, result.seconds])
                yield result, dict(output=file) | self._mask(result, f'{stem}/{name}')

    def _mask(self, result: Result, name: str) -> dict[str, Path]:
        if not isinstance(result, Segmentation):
            return {}
        write_mask(file := self.out / 'masks' / name, result.mask)
        return dict(mask=file)

    def _label(self, result: Result, image: Path) -> Path:
        """Write the label file that belongs beside `image`, and give that path back."""
        assert isinstance(result, Detections) and self.labels
        if not image.parent.exists():
            image.parent.mkdir(parents=True)
            write_classes(image.parent, result.classes)
        if fold(image.stem) == 'classes':
            image = image.with_stem(f'{image.stem}_image')
        suffix, write = LABEL_WRITERS[self.labels]
        boxes = [Box(each.label, *each.box) for each in result]  # type: ignore[arg-type]
        write(image.with_suffix(suffix), image.name, result.image.shape[1::-1], boxes, result.classes)
        return image
