"""OpenVINO and NNCF report their use over the network, from the moment that they are imported."""

import sys


def repair() -> None:
    """Make their telemetry package look absent. Both then take the silent stand-in that they carry."""
    sys.modules.setdefault('openvino_telemetry', None)  # type: ignore[arg-type]
