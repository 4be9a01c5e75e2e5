"""Opening a graph on its back end."""

import threading
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from mine_mm.errors import UserError

from .devices import CPU, PROVIDERS, Device, has_bfloat16, openvino_core

Network = Callable[[np.ndarray], list[np.ndarray]]
Opener = Callable[[int], Network]  # takes the number of threads that will call the network at once

GRAPH_FILES = {'onnxruntime': 'end2end.onnx', 'openvino': 'end2end.xml'}

_thread = threading.local()
_converting = threading.Lock()  # OpenVINO deadlocks if two threads convert its first arrays at once


def share_cores(callers: int) -> None:
    """Say that this thread is one of so many that run graphs at once. Each run then keeps to its share of the cores.

    No core waits for another at the end of a layer, which makes more pictures a second and a longer wait for each.
    """
    _thread.callers = callers


def _for_any_thread(opener: Opener) -> Network:
    opener, lock = cache(opener), threading.Lock()

    def network() -> Network:
        with lock:
            return opener(getattr(_thread, 'callers', 1))

    network()  # so that a fault shows now
    return lambda batch: network()(batch)


def _providers(device: Device) -> list[Any]:
    """Each takes the nodes that those before it cannot. TF32 has too few bits for a dark picture's levels."""
    cuda = PROVIDERS['cuda'], dict(device_id=device.unit, use_tf32=0, cudnn_conv_algo_search='HEURISTIC')
    tensorrt = PROVIDERS['tensorrt'], dict(device_id=device.unit)
    return [tensorrt] * (device.kind == 'tensorrt') + [cuda] * (device != CPU) + ['CPUExecutionProvider']


def _onnxruntime(graph: Path | bytes, device: Device, callers: int) -> Network:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = int(callers > 1)  # 0 is all cores, and 1 the caller's own
    options.add_session_config_entry('session.force_spinning_stop', '1')  # OpenCV needs the cores between two runs
    if device != CPU:
        onnxruntime.preload_dlls()
    session = onnxruntime.InferenceSession(graph, options, providers=_providers(device), enable_fallback=False)
    if device != CPU and PROVIDERS[device.kind] not in session.get_providers():  # it only logs a missing library
        raise UserError(
            f'ONNX Runtime could not start its {PROVIDERS[device.kind]} on {device}. '
            'Install the NVIDIA libraries that it was built for, or name another device.'
        )
    return lambda batch: session.run(None, {'input': batch})


def _compiled(model: Any, unit: str, precision: str, callers: int) -> Callable[..., list[np.ndarray]]:
    # Pinned threads cannot leave a core that a decoder is using.
    on_cpu = dict(INFERENCE_PRECISION_HINT=precision, NUM_STREAMS=callers, ENABLE_CPU_PINNING=False)
    compiled = openvino_core().compile_model(
        model, unit, on_cpu if unit == 'CPU' else dict(EXECUTION_MODE_HINT='ACCURACY')
    )
    idle: SimpleQueue[Any] = SimpleQueue()  # a request serves one thread at a time
    for _ in range(callers):
        idle.put(compiled.create_infer_request())

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        request = idle.get()
        try:
            with _converting:
                request.start_async(inputs, share_inputs=True)
            request.wait()
            with _converting:
                return list(request.results.to_tuple())
        finally:
            idle.put(request)

    return run


def _openvino(graph: Path | bytes, unit: str, exact: bool) -> Opener:
    """Unless `exact`, the host runs in bfloat16 where the processor has it. OpenVINO keeps box decoding in float32.

    An enhancer tells grey levels apart that bfloat16 does not, so it is cut off, and runs as a graph of its own.
    """
    whole = openvino_core().read_model(graph)
    import openvino

    if exact or unit != 'CPU' or not has_bfloat16():
        return partial(_compiled, whole, unit, 'f32')
    outside = [step for step in whole.get_ordered_ops() if '/enhancer/' not in step.friendly_name]
    if len(outside) == len(whole.get_ops()):
        return partial(_compiled, whole, unit, 'bf16')
    enhanced = next(step for step in outside if step.get_type_name() == 'Convolution').input_value(0)
    cut = openvino.op.Parameter(enhanced.get_element_type(), enhanced.get_partial_shape())
    for reader in enhanced.get_target_inputs():
        reader.replace_source_output(cut.output(0))
    parts = {
        'f32': openvino.Model([enhanced], whole.get_parameters()),
        'bf16': openvino.Model(whole.get_results(), [cut, *whole.get_parameters()]),
    }

    def chained(callers: int) -> Network:
        enhancer, host = (_compiled(part, unit, precision, callers) for precision, part in parts.items())
        return lambda batch: host(*enhancer(batch), batch)

    return chained


def _open(graph: Path | bytes, backend: str, device: Device, exact: bool) -> Network:
    if backend == 'openvino':
        return _for_any_thread(_openvino(graph, device.unit or 'CPU', exact))
    return _for_any_thread(partial(_onnxruntime, graph, device))


def open_onnx(graph: bytes, exact: bool) -> Network:
    """On the processor, with the fastest back end that is installed."""
    return _open(graph, 'openvino' if find_spec('openvino') else 'onnxruntime', CPU, exact)


def open_file(file: Path, backend: str, device: Device, *, exact: bool, is_whole: bool = True) -> Network:
    """OpenVINO reads ONNX too, so its devices run any graph. One that `is_whole` has no weights in other files."""
    backend = 'openvino' if device.kind == 'openvino' else backend
    if backend == 'openvino' and device.kind in PROVIDERS:
        raise UserError(f'{file.parent} is for OpenVINO, which has no {device}. Export for onnxruntime.')
    if not find_spec(backend):
        raise UserError(f'{file} runs on {backend}, which is not installed. Run `pip install {backend}`.')
    try:  # ONNX Runtime opens it again for threads that share the cores, and by then the file may be another
        return _open(file.read_bytes() if is_whole and backend == 'onnxruntime' else file, backend, device, exact)
    except UserError:
        raise
    except Exception as error:  # each back end raises types of its own
        cause = str(error).strip().splitlines()[-1]
        if device == CPU:
            raise UserError(f'{file} cannot be opened ({cause}). Copy the whole folder again.') from None
        raise UserError(f'{file} cannot be opened on {device} ({cause}). Check its driver, or name cpu.') from None
