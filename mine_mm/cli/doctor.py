"""`mine-mm doctor`."""

import argparse
import platform
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> int:
    from mine_mm.doctor import diagnosis, fixes

    versions = diagnosis.installed_versions()
    print(f'Python {platform.python_version()} on {platform.platform()}, at {sys.executable}')
    for name in diagnosis.SHOWN:
        print(f'  {name:18} {versions.get(name, "not installed")}')
    print('\nTrying each part:')
    causes: dict[str, str] = {}
    for name, works, text in diagnosis.run_probes():
        print(f'  {name:18} {text if works else "FAILS"}', flush=True)
        if not works:
            causes.setdefault(fixes.fix_for(text), ' '.join(text.split())[:300])
    for fault in diagnosis.version_faults(versions):
        causes.setdefault(fault.fix, fault.cause)

    print('\nRepaired here. If your own script meets one, have it import mine_mm.det, .seg, .magic or .deploy first:')
    for text in diagnosis.repaired_faults():
        print(f'  - {text}')
    print("MMDeploy's own OpenVINO back end no longer starts. Use `mine-mm export --backend openvino`.\n")
    for fix, cause in causes.items():
        print(f'Fault: {cause}\n  Fix: {fix}')
    print(f'{len(causes)} fault(s). Mend the first, and run this again.' if causes else 'No faults.')
    return int(bool(causes))
