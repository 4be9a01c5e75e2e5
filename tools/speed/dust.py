"""PFVnet-fast beside the paper-size PFVnet at 1440x1440, or with --memory the latter's peak memory at 2560x1920."""

import argparse
import resource
from functools import partial

import torch
from timing import compare_times

from mine_mm.engine.runner.processes import keep_freed_memory
from mine_mm.models.enhancers import PFVnet, PFVnetFast


@torch.no_grad()
def main(rounds: int, memory: bool) -> None:
    keep_freed_memory()
    if memory:
        PFVnet().eval()(torch.rand(1, 3, 1920, 2560))
        print(f'Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB')
        return
    image = torch.rand(1, 3, 1440, 1440)
    compare_times({network.__name__: partial(network().eval(), image) for network in (PFVnet, PFVnetFast)}, rounds)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--rounds', type=int, default=1)
    parser.add_argument('--memory', action='store_true')
    args = parser.parse_args()
    main(args.rounds, args.memory)
