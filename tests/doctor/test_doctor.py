import os
import subprocess
import sys

import pytest

from mine_mm.doctor.diagnosis import installed_versions, version_faults
from mine_mm.doctor.fixes import fix_for
from mine_mm.doctor.probes import PROBES


def run(*words, broken=None, folder=None):
    """`broken` holds the source of modules that shadow the real ones."""
    for name, source in (broken or {}).items():
        (folder / f'{name}.py').write_text(source)
    environment = os.environ | ({'PYTHONPATH': str(folder)} if broken else {})
    return subprocess.run([sys.executable, '-m', 'mine_mm', *words], capture_output=True, text=True, env=environment)


def test_a_sound_install_has_no_faults_and_its_operators_are_named():
    from mine_mm.compat.mmcv_ext import is_compiled

    result = run('doctor')
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, 'No faults.')
    assert ('all compiled' if is_compiled() else 'bridged: nms') in result.stdout
    for symptom in (
        'mmcv._ext',
        'bool8',
        'find_loader',
        'skips every rewrite',
        'TorchExportError',
        'Weights only load failed',
        'loss_cls',
        'AmpOptimWrapper',
    ):
        assert symptom in result.stdout


def test_it_outlives_a_torch_that_crashes_and_a_server_without_libgl(tmp_path):
    broken = dict(torch='import os; os._exit(139)', cv2='raise ImportError("libGL.so.1: cannot open shared object")')
    result = run('doctor', broken=broken, folder=tmp_path)
    assert (result.returncode, result.stderr) == (1, '')
    assert 'python-headless' in result.stdout and 'exit code 139' in result.stdout
    other = run('predict', 'workers', 'a.jpg', broken=broken, folder=tmp_path)
    assert other.stderr.count('\n') == 1 and 'libGL' in other.stderr and 'python-headless' in other.stderr


@pytest.mark.parametrize(
    ('error', 'fix'),
    [
        ("No module named 'mmdeploy'", '--no-deps mmdeploy'),
        ("No module named 'av'", 'pip install av'),
        ('MMCV==2.3.0 is used but incompatible', 'mmcv-lite==2.2.0'),
        ("No module named 'mmcv'", 'mmcv-lite==2.2.0'),
        ('mmcv/_ext.cpython-314.so: undefined symbol: _ZN2at', 'another torch'),
        ("No module named 'torch'", '.[lite]'),
    ],
)
def test_each_known_error_has_its_fix(error, fix):
    assert fix in fix_for(error)


def test_wrong_versions_are_named():
    wrong = {'mmcv': '2.2.0', 'mmcv-lite': '2.2.0', 'mmdet': '3.2.0', 'numpy': '1.26.4'}
    versions = {name: version for name, version in (installed_versions() | wrong).items() if name != 'ftfy'}
    said = ' '.join(text for fault in version_faults(versions) for text in fault)
    assert all(text in said for text in ('over one another', 'mmdet==3.3.0', 'numpy>=2', 'Not installed: ftfy'))


def test_without_mmdeploy_export_names_the_command_and_the_doctor_sees_no_fault(mine_mm, monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, 'mmdeploy', None)
    assert mine_mm('export', 'workers', '--out', tmp_path) == 1
    assert 'pip install --no-deps mmdeploy' in capsys.readouterr().err
    assert 'pip install --no-deps mmdeploy' in PROBES['Export']()
