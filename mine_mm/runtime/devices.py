"""The devices that a graph runs on. One that was asked for is either there, or refused."""

import re
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import cv2

from mine_mm.compat import telemetry
from mine_mm.errors import UserError

PROVIDERS = {'cuda': 'CUDAExecutionProvider', 'tensorrt': 'TensorrtExecutionProvider'}
GRAPH_ONLY = ('tensorrt', 'openvino')  # the kinds that torch does not have
AVX_512 = 13  # OpenCV's CPU_AVX_512F, which its Python module does not name


class Device(NamedTuple):
    """`unit` is a GPU's number, or OpenVINO's name for a device."""

    kind: str
    unit: str = ''

    def __str__(self) -> str:
        return f'{self.kind}:{self.unit}' if self.unit else self.kind


CPU = Device('cpu')


@cache
def openvino_core() -> Any:
    """One for the process. Freeing one unloads its plugins, under the threads that they leave behind."""
    telemetry.repair()
    import openvino

    core = openvino.Core()
    core.set_property({'ENABLE_MMAP': False})  # a mapped file cannot be moved on Windows, nor safely rewritten anywhere
    return core


def has_bfloat16() -> bool:
    """Whether OpenVINO is installed, and can compute in that on this processor."""
    is_possible = cv2.checkHardwareSupport(AVX_512) and find_spec('openvino')  # asking it takes a fifth of a start
    return bool(is_possible) and 'BF16' in openvino_core().get_property('CPU', 'OPTIMIZATION_CAPABILITIES')


def has_provider(kind: str) -> bool:
    if kind not in PROVIDERS or not find_spec('onnxruntime'):
        return False
    import onnxruntime

    return PROVIDERS[kind] in onnxruntime.get_available_providers()


def kind_of(name: str | None) -> str:
    return str(name or 'cpu').lower().partition(':')[0]


def graph_device(name: str | None) -> Device:
    """The device of this name, or by default the processor."""
    kind, unit = kind_of(name), str(name).partition(':')[2].upper()
    if kind == 'cpu' and not unit:
        return CPU
    if kind in PROVIDERS and re.fullmatch('[0-9]{0,3}', unit):
        if not has_provider(kind):
            raise UserError(
                f"The device {name} needs ONNX Runtime's {PROVIDERS[kind]}, which is not installed. "
                'Run `pip uninstall onnxruntime` and `pip install "onnxruntime-gpu[cuda,cudnn]"`, or name cpu.'
            )
        return Device(kind, str(int(unit or 0)))
    if kind == 'openvino':
        if not find_spec('openvino'):
            raise UserError(f'The device {name} needs OpenVINO, which is not installed. Run `pip install openvino`.')
        found = openvino_core().available_devices
        if not (units := [each for each in found if (unit or 'CPU') in (each, each.partition('.')[0])]):
            names = ', '.join(f'openvino:{each}' for each in found)
            raise UserError(f'OpenVINO finds no device {unit}. Install its driver, or name one of {names}.')
        return Device(kind, units[0])
    raise UserError(f'A graph does not run on {name}. Name cpu, cuda:N, tensorrt:N, or one such as openvino:GPU.')
