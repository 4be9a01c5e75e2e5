"""Opening an exported graph on its back end."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mine_mm.compat import telemetry
from mine_mm.errors import UserError

Network = Callable[[np.ndarray], list[np.ndarray]]

GRAPH_FILES = {'onnxruntime': 'end2end.onnx', 'openvino': 'end2end.xml', 'tensorrt': 'end2end.engine'}


def _onnxruntime(file: Path) -> Network:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry('session.intra_op.allow_spinning', '0')  # OpenCV needs the cores in between
    session = onnxruntime.InferenceSession(str(file), options, providers=['CPUExecutionProvider'])
    return lambda batch: session.run(None, {'input': batch})


def _openvino(file: Path) -> Network:
    telemetry.repair()
    import openvino

    settings = {'INFERENCE_PRECISION_HINT': 'f32'}  # its default, bfloat16, moves boxes by pixels
    request = openvino.Core().compile_model(file, 'CPU', settings).create_infer_request()
    return lambda batch: list(request.infer([batch], share_inputs=True).to_tuple())


def open_network(folder: Path, backend: str | None) -> Network:
    openers = {'onnxruntime': _onnxruntime, 'openvino': _openvino}
    if backend not in openers:
        raise UserError(f"{folder} is for {backend}. Run it with MMDeploy's SDK, or export for {' or '.join(openers)}.")
    file = folder / GRAPH_FILES[backend]
    try:
        return openers[backend](file)
    except ImportError:
        raise UserError(f'{folder} runs on {backend}, which is not installed. Run `pip install {backend}`.') from None
    except Exception as error:  # each back end raises types of its own
        cause = str(error).strip().splitlines()[-1]
        raise UserError(f'{file} cannot be opened ({cause}). Copy the whole folder again.') from None
