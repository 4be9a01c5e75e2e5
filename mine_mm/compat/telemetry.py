"""OpenVINO reports its use over the network, from the moment that it is imported."""

import sys


def repair() -> None:
    """Make its telemetry package look absent. It then takes the silent stand-in that it carries."""
    sys.modules.setdefault('openvino_telemetry', None)  # type: ignore[arg-type]
