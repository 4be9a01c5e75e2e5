"""The shipped low-light enhancers beside Zero-DCE, on a dark 720p picture: the network alone, and the whole call."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from timing import build_model, compare_times

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.checkpoints.format import write_checkpoint
from mine_mm.runtime.named import model_path


@torch.no_grad()
def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_checkpoint(dict(state_dict=build_model('zero-dce_90e', {}).state_dict()), file := Path(scratch, 'a.pth'))
        models = {'Zero-DCE': CheckpointModel(file, config='zero-dce_90e')}
    models |= {name: CheckpointModel(model_path(name)) for name in ('lowlight-zeroref', 'lowlight')}
    picture = np.random.default_rng(0).integers(0, 30, (720, 1280, 3), np.uint8)
    inputs = models['lowlight'].batch(picture)['inputs']
    compare_times({f'{name}, network': partial(model.network, inputs) for name, model in models.items()}, rounds)
    compare_times({f'{name}, whole': partial(model, picture) for name, model in models.items()}, rounds)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--rounds', type=int, default=10)
    main(parser.parse_args().rounds)
