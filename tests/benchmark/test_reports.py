import csv
import html
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mine_mm.benchmark.formats import write_csv, write_latex, write_markdown
from mine_mm.benchmark.page import write_page
from mine_mm.benchmark.scoring import thumbnail
from mine_mm.benchmark.table import Outcome, lay_out
from mine_mm.runtime import Enhancement

NAME = '=1+1 <b id="injected">a|b</b> $x_1$ \\input{y} 50% 井下'
JPEG = thumbnail(Enhancement(image=None, enhanced=np.zeros((30, 40, 3), np.uint8)), 0)


def results(name=NAME):
    def run(score):
        classes = {f'AP50 {name}': 0.5, 'AP50 b': 0.25}
        return dict(metrics=dict(mAP50=score), classes=classes, curve=[score] * 101, pictures=[(name, JPEG)])

    outcomes = [Outcome(name, {'': [run(0.5), run(0.7)]}, dict(latency=12.34)), Outcome('other', failure=name)]
    return lay_out(name, outcomes, [''], ['mAP50'], []), outcomes


def test_the_mean_the_spread_and_the_mark_of_a_failure():
    table, _ = results('a')
    assert table.header == ['method', 'mAP50', 'AP50 a', 'AP50 b', 'latency (ms)']
    assert table.text[0][1::3] == ['0.600 ± 0.141', '12.3'] and table.text[1] == ['other (failed)', *'----']


def test_levels_become_columns():
    conditions = ['clean', 'dust 1', 'dust 2', 'glare 1', 'glare 2']
    scores = {name: [dict(metrics=dict(mIoU=place))] for place, name in enumerate(conditions)}
    table = lay_out('', [Outcome('a', scores)], conditions, ['mIoU'], [])
    assert table.text == [['a', 'dust', '0.00', '1.00', '2.00'], ['a', 'glare', '0.00', '3.00', '4.00']]


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.text('=+-@\t\r\n ,"|\\{}$%&#_^~<>[]*`a井', min_size=1, max_size=12))
def test_any_name_stays_text_in_one_cell(tmp_path, name):
    table, _ = results(name)
    for write in (write_csv, write_latex, write_markdown):
        write(tmp_path / write.__name__, table)
    with (tmp_path / 'write_csv').open(encoding='utf-8-sig', newline='') as stream:
        header, first, _ = csv.reader(stream)
    assert first[0].removeprefix("'") == name and not first[0].lstrip().startswith(tuple('=+-@'))
    assert dict(zip(header, first, strict=True))['mAP50 deviation'] == '0.141'

    rows = [line for line in (tmp_path / 'write_latex').read_text('utf-8').splitlines() if line.endswith('\\\\')]
    plain = [
        re.sub(r'\\text\w+\{\}|\\ensuremath\{.\}|\\\^\{\}|\$\\pm\$|\{[\[*]\}|\\[&%$#_{}]', '', row[:-2]) for row in rows
    ]
    assert [re.findall(r'[\\{}$%&#_^~]', row) for row in plain] == [['&'] * 4] * 3
    rows = (tmp_path / 'write_markdown').read_text('utf-8').splitlines()[:4]
    assert [re.findall(r'[|<*`]', re.sub(r'\\.', '', row)) for row in rows] == [['|'] * 6] * 4


@pytest.mark.skipif(not shutil.which('chromium'), reason='chromium is not installed')
def test_the_page_in_a_browser_shows_names_as_text_and_needs_no_other_file(tmp_path):
    table, outcomes = results()
    write_page(tmp_path / 'report.html', table, outcomes, [''], 'mAP50')
    flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking']
    flags += ['--disable-component-update', '--disable-sync', f'--user-data-dir={tmp_path / "profile"}']
    flags += ['--no-sandbox'] * (hasattr(os, 'geteuid') and os.geteuid() == 0)
    command = ['chromium', *flags, '--dump-dom', (tmp_path / 'report.html').as_uri()]
    page = subprocess.run(command, capture_output=True, encoding='utf-8', timeout=120, check=True).stdout
    for tag in ('h1', 'td', 'h2', 'figcaption'):
        assert html.unescape(re.search(f'<{tag}>([^<]*)</{tag}>', page)[1]) == NAME
    assert re.findall(r' (?:src|href)="([^,]*)', page) == ['data:image/png;base64'] * 2 + ['data:image/jpeg;base64']
