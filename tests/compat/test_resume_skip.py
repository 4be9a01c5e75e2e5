import pytest


@pytest.mark.parametrize('sampler', ['InfiniteSampler', 'DefaultSampler'])
@pytest.mark.parametrize('stop', [2, 4, 9])  # A finite pass is four batches.
def test_a_resumed_run_loads_only_the_batches_that_were_left(make_runner, tmp_path, sampler, stop):
    left = make_runner(14, sampler=sampler).train().batches[stop:]
    runner = make_runner(14, sampler=sampler, resume=True, load_from=str(tmp_path / f'run/iter_{stop}.pth'))
    assert runner.train().batches == left
    assert runner.train_dataloader.dataset.loaded == [index for batch in left for index in batch]


@pytest.mark.parametrize('sampler', ['InfiniteSampler', 'DefaultSampler'])
def test_workers_resume_at_the_same_batch(make_runner, tmp_path, sampler):
    left = make_runner(11, sampler=sampler).train().batches[5:]
    workers = dict(num_workers=1, persistent_workers=True)
    runner = make_runner(11, sampler=sampler, loader=workers, resume=True, load_from=str(tmp_path / 'run/iter_5.pth'))
    assert runner.train().batches == left
    runner.train_dataloader._iterator._shutdown_workers()  # Left to the garbage collector, this takes five seconds.
