"""ConvMuon against timm's Muon with the same settings: the time of a step on YOLOv8n, and how far the steps differ."""

import time
from typing import Any

import torch
from timm.optim import Muon

from mine_mm.engine.optimizers.muon import ConvMuon
from mine_mm.models.backbones import YOLOv8Backbone
from mine_mm.models.dense_heads import YOLOv8Head
from mine_mm.models.necks import YOLOv8PAFPN

STEPS = 12
DEVICE = 'cuda' if torch.cuda.is_available() else 'cpu'


def steps(kind: Any, **settings: Any) -> tuple[float, list[torch.Tensor]]:
    """The shortest step in milliseconds, and each weight's change."""
    torch.manual_seed(0)
    model = torch.nn.ModuleList([YOLOv8Backbone('n'), YOLOv8PAFPN('n'), YOLOv8Head('n', 3)]).to(DEVICE)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    before, times = [weight.detach().clone() for weight in weights], []
    optimiser = kind(weights, lr=0.004, momentum=0.9, **settings)
    clock = time.process_time if DEVICE == 'cpu' else time.perf_counter
    for _ in range(STEPS):
        for weight in weights:
            weight.grad = torch.randn_like(weight)
        weights[-1].sum().item()  # waits for a GPU
        start = clock()
        optimiser.step()
        weights[-1].sum().item()
        times.append(clock() - start)
    return 1000 * min(times), [weight.detach() - old for weight, old in zip(weights, before, strict=True)]


if __name__ == '__main__':
    our_time, ours = steps(ConvMuon)
    their_time, theirs = steps(
        Muon, nesterov=True, betas=(0.9, 0.99), ns_coefficients='original', normalize_spatial=False
    )
    gaps = torch.stack([(a - b).norm() / a.norm() for a, b in zip(ours, theirs, strict=True)])
    print(f"On {DEVICE}: ConvMuon {our_time:.0f} ms, timm's Muon {their_time:.0f} ms")
    for name, kept in (('Filters', [each.ndim > 1 for each in ours]), ('Vectors', [each.ndim == 1 for each in ours])):
        print(f'{name} differ by {gaps[kept].median():.1%} at the median, and {gaps[kept].max():.1%} at most')
