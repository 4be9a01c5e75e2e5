"""The check of a frozen enhancer, for a run that a stock script starts."""

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.config.checkpoint_checks import check_frozen_enhancer
from mine_mm.config.checkpoint_settings import starting_checkpoint


@HOOKS.register_module()
class FrozenEnhancerCheckHook(Hook):
    """Keeps a stock script from training behind a frozen enhancer that has only random weights."""

    def before_train(self, runner: Runner) -> None:
        if runner.iter == 0:
            check_frozen_enhancer(runner.cfg, starting_checkpoint(runner.cfg))
