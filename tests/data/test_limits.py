"""Files past the limits are refused quickly, in a process whose memory and processor time are capped."""

import json
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import mine_mm

READ = """
import json, resource, sys
from pathlib import Path
from mine_mm.data.detection import read_detection_data
from mine_mm.errors import UserError
resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
said = {}
for root in sys.argv[1:]:
    try:
        said[root] = ' '.join(map(str, read_detection_data(Path(root)).problems))
    except UserError as error:
        said[root] = str(error)
print(json.dumps(said))
"""


def with_size(png, side):
    header = b'IHDR' + struct.pack('>II', side, side) + png[24:29]
    return png[:12] + header + struct.pack('>I', zlib.crc32(header)) + png[33:]


@pytest.mark.skipif(sys.platform != 'linux', reason='the caps are those of Linux')
def test_oversized_and_endless_files(new_folder):
    png = new_folder().image('a.png').read_bytes()
    entities = ''.join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    aliases = ''.join(f'k{n + 1}: &k{n + 1} [{f"*k{n}, " * 10}]\n' for n in range(12))
    cases = [  # file, its content or size, what is said
        ('images/a.png', with_size(png, 9_000), '80,000,000 pixels'),
        ('images/a.png', with_size(png, 100_000), '80,000,000 pixels'),
        ('images/a.png', 2 << 30, '1 GB'),
        ('labels/a.txt', 2 << 30, 'limit of 8 MB'),
        ('labels/a.txt', 'x\n' * 2_000_000, 'first 100 problems'),
        ('train.txt', 2 << 30, 'limit of 128 MB'),
        ('train.txt', 'x\n' * 2_000_000, 'name no image'),
        ('coco.json', 2 << 30, 'limit of 1024 MB'),
        ('coco.json', '[' * 1_000_000, 'nested too deeply'),
        ('data.yaml', 2 << 30, 'limit of 1 MB'),
        ('data.yaml', 'names: ' + '[' * 100_000, 'nested too deeply'),
        ('data.yaml', f'k0: &k0 [a]\n{aliases}train: *k12\nnames: *k12', 'not a list of class names'),
        ('labels/a.xml', '<annotation>' * 100_000, 'not valid XML'),
        ('labels/a.xml', f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><annotation>&e10;</annotation>', 'not valid XML'),
    ]
    expected = {}
    for name, content, words in cases:
        folder = new_folder()
        folder.yolo('a')
        if isinstance(content, int):
            os.truncate(folder.write(name, ''), content)
        else:
            folder.write(name, content)
        expected[str(folder.root)] = words
    done = subprocess.run(
        [sys.executable, '-c', READ, *expected],
        capture_output=True,
        text=True,
        timeout=120,
        cwd=Path(mine_mm.__file__).parents[1],
        env={**os.environ, 'OPENBLAS_NUM_THREADS': '1'},
    )
    assert done.returncode == 0, done.stderr
    for root, said in json.loads(done.stdout).items():
        assert expected[root] in said
