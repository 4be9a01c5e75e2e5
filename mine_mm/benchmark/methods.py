"""What a row runs, once its training is done: an optional enhancer, then an optional model."""

import dataclasses
from pathlib import Path
from typing import Any

from mine_mm.apis.inferencer import open_model
from mine_mm.config.loading import load_config
from mine_mm.paths import user_path
from mine_mm.runtime.model import Model
from mine_mm.runtime.named import is_classical, model_path

from .code import digest_modules, digest_stack, imports_of
from .digests import digest, digest_path


@dataclasses.dataclass(frozen=True)
class Stage:
    """What `mine-mm predict` takes or, if `is_outputs`, another program's results.

    `config` is for a checkpoint with modules of the user's own, which it cannot import.
    """

    source: str
    is_outputs: bool = False
    classes: Any = None
    config: str | None = None

    @property
    def path(self) -> Path:
        return user_path(self.source).absolute() if self.is_outputs else model_path(self.source)

    def digest(self) -> str:
        if not self.is_outputs and is_classical(self.source):
            return self.source
        if not (self.is_outputs or self.path.exists()):
            open_model(self.source)  # which says what a model may be
        settings = load_config(self.config, {}).to_dict() if self.config else {}
        return digest(digest_path(self.path), self.classes, settings, digest_modules(imports_of(settings)))


@dataclasses.dataclass(frozen=True)
class Method:
    """`held` is the enhancer that the model trained behind and runs itself. Its pictures get PSNR and the like."""

    enhancer: Stage | None = None
    model: Stage | None = None
    held: Stage | None = None

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in (self.enhancer, self.model) if stage]

    def digest(self) -> str:
        return digest(digest_stack(), *(stage and stage.digest() for stage in (self.enhancer, self.model, self.held)))

    def open(self) -> list[Model | None]:
        """The enhancer and the model. Another program's outputs have none."""
        return [
            open_model(stage.source, exact=True, config=stage.config) if stage and not stage.is_outputs else None
            for stage in (self.enhancer, self.model)
        ]
