"""Opening an exported graph on its back end."""

import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mine_mm.compat import telemetry
from mine_mm.errors import UserError

Network = Callable[[np.ndarray], list[np.ndarray]]

GRAPH_FILES = {'onnxruntime': 'end2end.onnx', 'openvino': 'end2end.xml', 'tensorrt': 'end2end.engine'}


def _onnxruntime(graph: Path | bytes, exact: bool) -> Network:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry('session.force_spinning_stop', '1')  # OpenCV needs the cores between two runs
    session = onnxruntime.InferenceSession(graph, options, providers=['CPUExecutionProvider'])
    return lambda batch: session.run(None, {'input': batch})


@cache
def _openvino_core() -> Any:
    """One for the process. Freeing one unloads its plugins, under the threads that they leave behind."""
    telemetry.repair()
    import openvino

    core = openvino.Core()
    core.set_property({'ENABLE_MMAP': False})  # a mapped file cannot be moved on Windows, nor safely rewritten anywhere
    return core


def _openvino(graph: Path | bytes, exact: bool) -> Network:
    """Unless `exact`, the host runs in bfloat16 where the processor has it. OpenVINO keeps box decoding in float32.

    An enhancer tells grey levels apart that bfloat16 does not, so it is cut off, and runs as a graph of its own.
    """
    core = _openvino_core()
    import openvino

    def compiled(model: Any, precision: str) -> Callable[..., list[np.ndarray]]:
        request = core.compile_model(model, 'CPU', {'INFERENCE_PRECISION_HINT': precision}).create_infer_request()
        lock = threading.Lock()

        def run(*inputs: np.ndarray) -> list[np.ndarray]:
            with lock:  # a request serves one thread at a time
                return list(request.infer(inputs, share_inputs=True).to_tuple())

        return run

    whole = core.read_model(graph)
    if exact or 'BF16' not in core.get_property('CPU', 'OPTIMIZATION_CAPABILITIES'):
        return compiled(whole, 'f32')
    outside = [step for step in whole.get_ordered_ops() if '/enhancer/' not in step.friendly_name]
    if len(outside) == len(whole.get_ops()):
        return compiled(whole, 'bf16')
    enhanced = next(step for step in outside if step.get_type_name() == 'Convolution').input_value(0)
    cut = openvino.op.Parameter(enhanced.get_element_type(), enhanced.get_partial_shape())
    for reader in enhanced.get_target_inputs():
        reader.replace_source_output(cut.output(0))
    host = compiled(openvino.Model(whole.get_results(), [cut, *whole.get_parameters()]), 'bf16')
    enhancer = compiled(openvino.Model([enhanced], whole.get_parameters()), 'f32')
    return lambda batch: host(*enhancer(batch), batch)


OPENERS = {'onnxruntime': _onnxruntime, 'openvino': _openvino}


def open_onnx(graph: bytes, exact: bool) -> Network:
    """On the fastest back end that is installed."""
    return OPENERS['openvino' if find_spec('openvino') else 'onnxruntime'](graph, exact)


def open_network(folder: Path, backend: str | None, *, exact: bool) -> Network:
    if backend not in OPENERS:
        raise UserError(f"{folder} is for {backend}. Run it with MMDeploy's SDK, or export for {' or '.join(OPENERS)}.")
    file = folder / GRAPH_FILES[backend]
    try:
        return OPENERS[backend](file, exact)
    except ImportError:
        raise UserError(f'{folder} runs on {backend}, which is not installed. Run `pip install {backend}`.') from None
    except Exception as error:  # each back end raises types of its own
        cause = str(error).strip().splitlines()[-1]
        raise UserError(f'{file} cannot be opened ({cause}). Copy the whole folder again.') from None
