"""The folder that a labelling tool opens. Files are only ever added to it."""

import itertools
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from mine_mm.data.images import read_image
from mine_mm.data.labels.model_labelled import RECORD_FILE, add_entries, digest, read_entries
from mine_mm.data.labels.writers import write_classes
from mine_mm.data.labels.yolo_settings import read_class_list
from mine_mm.data.lookup import stem_of
from mine_mm.errors import UserError

from .footage import Pick
from .formats import SUFFIXES, Labelled, write_labels
from .labeller import Labeller

_RESERVED_STEMS = ('classes', 'labels', 'names', 'fusion')


class LabelFolder:
    """`out` is empty, or an earlier run's. The form is that run's unless `format` says, and otherwise YOLO."""

    def __init__(self, out: Path, format: str | None, labeller: Labeller) -> None:
        names = [entry.name for entry in out.iterdir() if not entry.name.startswith('.')]
        if names and RECORD_FILE not in names:
            raise UserError(f'{out} holds files that `mine-mm label` did not write. Name a new folder with --out.')
        self.out, self.labeller = out, labeller
        self.entries = read_entries(out / RECORD_FILE) if names else []
        self.format = format or next((entry['format'] for entry in self.entries), 'yolo')
        if other := {entry['format'] for entry in self.entries} - {self.format} or {self.format} - SUFFIXES.keys():
            raise UserError(f'{out} holds {min(other)} labels. Leave --format out, or name a new folder with --out.')
        if labeller.draws_outlines and self.format == 'voc':
            raise UserError('Pascal VOC files hold boxes, not outlines. For a segmentor, say --format labelme or coco.')
        self.classes = list(labeller.classes)
        if self.format == 'yolo' and 'classes.txt' in names:
            self.classes = list(read_class_list(out / 'classes.txt').values())
            if new := [name for name in labeller.classes if name not in self.classes]:
                raise UserError(
                    f'{out} is labelled for {self.classes}, and not for {new[0]!r}. '
                    'Pick among those with --classes, or name a new folder with --out.'
                )
        self._taken = {*_RESERVED_STEMS, *(stem_of(Path(name).stem) for name in names)}

    def add(self, picks: Sequence[Pick], tick: Callable[[], None]) -> int:
        """Label and write the picks, and give the number of objects. What was labelled outlives an interruption."""
        count, waiting = 0, []
        try:
            for pick in picks:
                seen = read_image(pick.seen)
                name = self._free_stem(pick.stem) + pick.image.suffix.lower()
                waiting.append((pick, image := Labelled(name, (seen.shape[1], seen.shape[0]), self.labeller(seen))))
                count += len(image.found)
                if self.format != 'coco':
                    self._write(Path(name).stem, [waiting.pop()])
                tick()
        finally:
            if waiting:
                self._write(self._free_stem('annotations'), waiting)
        return count

    def _free_stem(self, stem: str) -> str:
        names = itertools.chain([stem], (f'{stem}_{number}' for number in itertools.count(2)))
        name = next(name for name in names if stem_of(name) not in self._taken)
        self._taken.add(stem_of(name))
        return name

    def _write(self, stem: str, images: Sequence[tuple[Pick, Labelled]]) -> None:
        """Images come last, since one without its label file would pass for one without objects."""
        (self.out / RECORD_FILE).touch()
        if self.format == 'yolo' and not (self.out / 'classes.txt').exists():
            write_classes(self.out, self.classes)
        (file := self.out / f'{stem}{SUFFIXES[self.format]}').touch(exist_ok=False)
        model = self.labeller.name
        write_labels(file, self.format, [image for _, image in images], self.classes, f'model-labelled by {model}')
        about = dict(
            labels=file.name, sha256=digest(file), format=self.format, model=model, score_thr=self.labeller.score_thr
        )
        add_entries(
            self.out, (dict(image=image.name, source=str(p.source), seconds=p.seconds, **about) for p, image in images)
        )
        for pick, image in images:
            (self.out / image.name).touch(exist_ok=False)
            shutil.copyfile(pick.image, self.out / image.name)
