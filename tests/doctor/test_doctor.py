import os
import subprocess
import sys

import pytest

from mine_mm.doctor.diagnosis import fix_for, installed_versions, version_faults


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
    assert 'opencv-python-headless' in result.stdout and 'exit code 139' in result.stdout
    other = run('predict', 'workers', 'a.jpg', broken=broken, folder=tmp_path)
    assert other.stderr.count('\n') == 1 and 'libGL' in other.stderr and 'opencv-python-headless' in other.stderr


@pytest.mark.parametrize(
    ('error', 'fix'),
    [
        ("No module named 'pkg_resources'", 'setuptools<80'),
        ("No module named 'ftfy'", 'pip install ftfy'),
        ("No module named 'albumentations'", 'albumentations<1.4'),
        ("cannot import name 'cached_download' from 'huggingface_hub'", 'huggingface_hub<0.26'),
        ("No module named 'diffusers.models.unet_2d_condition'", 'diffusers==0.24.0'),
        ("module 'mediapipe' has no attribute 'solutions'", 'mediapipe==0.10.9'),
        ('MMCV==2.2.0 is used but incompatible', 'mmcv-lite==2.1.0'),
        ("No module named 'mmcv'", 'mmcv-lite==2.1.0'),
        ('mmcv/_ext.cpython-310.so: undefined symbol: _ZN2at', 'another torch'),
        ('RuntimeError: Numpy is not available', 'numpy<2'),
        ("No module named 'torch'", '.[lite]'),
    ],
)
def test_each_known_error_has_its_fix(error, fix):
    assert fix in fix_for(error)


def test_wrong_versions_are_named():
    wrong = {'mmcv': '2.1.0', 'mmcv-lite': '2.1.0', 'setuptools': '81.0', 'diffusers': '0.30.0'}
    said = ' '.join(text for fault in version_faults(installed_versions() | wrong) for text in fault)
    assert all(text in said for text in ('over one another', 'setuptools<80', 'diffusers==0.24.0'))
