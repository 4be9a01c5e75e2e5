"""What a model takes and gives. An exported folder states it in `model.json`."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np

from mine_mm.errors import UserError
from mine_mm.imaging.clahe import equalise
from mine_mm.imaging.classical import classical_enhancer
from mine_mm.imaging.fusion import Fusion

from .description_checks import TASKS as TASKS
from .description_checks import check_description
from .preprocessing import Preprocessing

FORMAT_VERSION = 1
DESCRIPTION_FILE = 'model.json'
DEFAULT_THRESHOLD = 0.25  # where no validation has shown one to be better than another


@dataclasses.dataclass(frozen=True)
class Description:
    """An image passes `fusion`, `classical`, `clahe`, then `preprocessing`. The last five fields are an export's."""

    task: str
    classes: tuple[str, ...] = ()
    threshold: float | None = None
    contact: tuple[str, ...] = ()
    fusion: Fusion | None = None
    classical: str | None = None
    clahe: dict[str, Any] | None = None
    preprocessing: Preprocessing | None = None
    backend: str | None = None
    precision: str | None = None
    dynamic: bool = True
    allows_bfloat16: bool = False

    def prefilter(self, bgr: np.ndarray) -> np.ndarray:
        bgr = classical_enhancer(self.classical)(bgr) if self.classical else bgr
        return equalise(bgr, **self.clahe) if self.clahe else bgr

    def to_document(self) -> dict[str, Any]:
        return dict(format_version=FORMAT_VERSION, **dataclasses.asdict(self))

    def write(self, folder: Path) -> None:
        text = json.dumps(self.to_document(), indent=2, ensure_ascii=False)
        (folder / DESCRIPTION_FILE).write_text(text, encoding='utf-8')

    @classmethod
    def read(cls, folder: Path) -> Description:
        file = folder / DESCRIPTION_FILE
        if not file.is_file():
            raise UserError(f'{folder} has no {DESCRIPTION_FILE}. Name a checkpoint, or what `mine-mm export` wrote.')
        try:
            document = json.loads(
                file.read_bytes(), parse_float=lambda text: int(x) if (x := float(text)) % 1 == 0 else x
            )
            version = document.get('format_version') if isinstance(document, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise UserError(
                    f'{folder} has format version {version}, and this release reads {FORMAT_VERSION}. Upgrade mine_mm.'
                )
            return cls.from_document(document)
        except UnicodeDecodeError:
            raise UserError(f'{file} is not UTF-8 text. Save it as that, or export the model again.') from None
        except (ValueError, RecursionError) as error:
            raise UserError(f'{file} is damaged: {error}. Mend that, or export the model again.') from None

    @classmethod
    def from_document(cls, document: Any) -> Description:
        check_description(document)
        try:
            fusion = Fusion.from_setting(document['fusion']) if document['fusion'] else None
        except UserError as error:
            raise ValueError(str(error).rstrip('.')) from None
        parts: dict[str, Any] = dict(fusion=fusion, preprocessing=Preprocessing(**document['preprocessing']))
        parts |= {key: tuple(document[key]) for key in ('classes', 'contact')}
        return cls(**{key: value for key, value in document.items() if key != 'format_version'} | parts)
