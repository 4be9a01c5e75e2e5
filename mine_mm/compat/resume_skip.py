"""A resumed ``IterBasedTrainLoop`` loads every batch of the past, only to throw it away."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from mmengine.runner import loops
from torch.utils.data import DataLoader, IterableDataset


class _ResumedBatchSampler:
    """Gives the rest of an interrupted pass once, and whole passes after that."""

    def __init__(self, batch_sampler: Iterable[list[int]], rest: Iterator[list[int]]) -> None:
        self.batch_sampler = batch_sampler
        self.rest: Iterator[list[int]] | None = rest

    def __iter__(self) -> Iterator[list[int]]:
        batches, self.rest = self.rest or self.batch_sampler, None
        yield from batches


class SkippingIterator(loops._InfiniteDataloaderIterator):
    """mmengine's endless iterator, able to pass over batches by drawing their indices only.

    It starts the loader at the first batch that is wanted, since workers take indices as soon as they start.
    """

    def __init__(self, dataloader: DataLoader) -> None:
        self._dataloader = dataloader
        self._iterator: Iterator[Any] | None = None
        self._epoch = 0
        self._to_skip = self._skipped = 0

    def skip(self, count: int) -> None:
        """Make the next ``count`` batches None. A stream has no indices, and has to be read."""
        if self._iterator is None and not isinstance(self._dataloader.dataset, IterableDataset):
            self._to_skip = count

    def __next__(self) -> Any:
        if self._skipped < self._to_skip:
            self._skipped += 1
            return None
        if self._iterator is None:
            self._iterator = self._start_after_skipped() if self._skipped else iter(self._dataloader)
        return super().__next__()

    def _start_after_skipped(self) -> Iterator[Any]:
        settings = vars(self._dataloader)  # DataLoader forbids assigning its batch sampler.
        batch_sampler = settings['batch_sampler']
        batches, remaining = iter(batch_sampler), self._skipped
        while (passed := sum(1 for _ in islice(batches, remaining))) and (remaining := remaining - passed):
            self._epoch += 1
            for sampler in (self._dataloader.sampler, getattr(batch_sampler, 'sampler', None)):
                if sampler is not None and hasattr(sampler, 'set_epoch'):
                    sampler.set_epoch(self._epoch)
            batches = iter(batch_sampler)
        settings['batch_sampler'] = _ResumedBatchSampler(batch_sampler, batches)
        try:
            return iter(self._dataloader)
        finally:
            settings['batch_sampler'] = batch_sampler


def repair() -> None:
    """Make the loop resume at the same batch as before, without loading the earlier ones."""
    stock_run = loops.IterBasedTrainLoop.run

    def run(loop: loops.IterBasedTrainLoop) -> Any:
        if isinstance(loop.dataloader_iterator, SkippingIterator):
            loop.dataloader_iterator.skip(loop.iter)
        return stock_run(loop)

    loops._InfiniteDataloaderIterator = SkippingIterator
    loops.IterBasedTrainLoop.run = run
