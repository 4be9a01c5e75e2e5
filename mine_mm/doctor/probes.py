"""Trying each part of the stack. Run as a program, so that a crash ends only this process."""

import importlib
import json
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec

from .fixes import ADD_MMDEPLOY


def _opencv() -> str:
    import cv2

    return f'{cv2.__version__}, on {cv2.getNumThreads()} threads'


def _torch() -> str:
    import torch

    torch.zeros(1).numpy()
    names = [torch.cuda.get_device_name(number) for number in range(torch.cuda.device_count())]
    return f'{torch.get_num_threads()} CPU threads; GPUs: {", ".join(names) or "none"}'


def _operators() -> str:
    import torch

    from mine_mm import compat
    from mine_mm.compat import cpu_amp, mmcv_ext, operators

    compat.apply()
    importlib.import_module('mmcv.ops').nms(torch.ones(1, 4), torch.ones(1), 0.5)
    bridged = ', '.join(operator.__name__ for operator in operators.BRIDGED)
    kind = 'all compiled' if mmcv_ext.is_compiled() else f'bridged: {bridged}. Any other needs compiled mmcv'
    return f'{kind}. Mixed precision on this CPU is {"bfloat16" if cpu_amp.has_fast_bfloat16() else "off"}'


def _inherited_config() -> str:
    importlib.import_module('mine_mm.config.loading').load_config('fcos_r18_cpu', {})
    return 'loads'


def _export() -> str:
    if not find_spec('mmdeploy'):
        return f'needs MMDeploy, which nothing else does. {ADD_MMDEPLOY}'
    importlib.import_module('mine_mm.deploy')
    from mmdeploy.core.rewriters.rewriter_utils import import_function

    import_function('mine_mm.models.dense_heads.yolov8_head.YOLOv8Head.predict_by_feat')
    return 'imports, and MMDeploy finds what it rewrites'


def _importing(*modules: str) -> Callable[[], str]:
    def probe() -> str:
        for module in modules:
            importlib.import_module(module)
        return 'imports'

    return probe


PROBES: dict[str, Callable[[], str]] = {
    'OpenCV': _opencv,
    'Video': _importing('av'),
    'ONNX Runtime': _importing('onnxruntime'),
    'OpenVINO': _importing('openvino'),
    'torch': _torch,
    'mmcv operators': _operators,
    'Detection': _importing('mine_mm.det'),
    'Segmentation': _importing('mine_mm.seg', 'mmseg.models'),
    'Enhancement': _importing('mine_mm.magic', 'mmagic.apis'),
    'An mmdet:: config': _inherited_config,
    'Export': _export,
}

if __name__ == '__main__':
    from mine_mm.compat import telemetry

    telemetry.repair()
    answers = os.fdopen(os.dup(1), 'w', buffering=1)
    os.dup2(2, 1)  # the libraries' own printing
    for name in sys.argv[1:]:
        try:
            print(json.dumps([True, PROBES[name]()]), file=answers)
        except Exception as error:  # a broken package can raise anything
            print(json.dumps([False, f'{type(error).__name__}: {error}']), file=answers)
