"""The results in each method's README are those in its `metafile.yml`."""

import re
from pathlib import Path

import pytest
import yaml

CONFIGS = Path(__file__).parents[1] / 'configs'
METHODS = 'baselines', 'deeplabv3plus', 'lienet', 'pfvnet', 'yolov8', 'yolov8_hfe', 'yolov8_hpc'
METRIC = re.compile(r'mAP|mIoU|mPA|PSNR|SSIM|NIQE|BRISQUE')


def table_rows(page):
    for table in re.findall(r'(?:^\|.*\n)+', page.read_text(encoding='utf-8'), re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split('|')[1:-1]] for line in table.splitlines())
        yield from (dict(zip(header, row, strict=True)) for row in rows)


def figures_in(row):
    for title, cell in row.items():
        if METRIC.match(title) and (figure := re.fullmatch(r'([\d.]+)(?: ± ([\d.]+))?', cell)):
            yield title, float(figure[1])
            yield from [(f'{title} std', float(figure[2]))] if figure[2] else []


def results_in_readmes():
    """A result is a table's row that names one config, its data and at least one figure of ours."""
    for page in CONFIGS.glob('*/README.md'):
        for row in table_rows(page):
            name = re.fullmatch(r'`([\w-]+)`', row.get('config', ''))
            if name and 'data' in row and (figures := dict(figures_in(row))):
                yield name[1], row['data'], figures


def results_in_metafile(file):
    models = yaml.safe_load(file.read_bytes())['Models']
    return [(each['Name'], one['Dataset'], one['Metrics']) for each in models for one in each.get('Results', ())]


@pytest.mark.parametrize('method', METHODS)
def test_a_metafile_has_the_figures_of_the_readmes_and_no_others(method):
    listed = results_in_metafile(CONFIGS / method / 'metafile.yml')
    shown = [result for result in results_in_readmes() if (CONFIGS / method / f'{result[0]}.py').is_file()]
    assert listed and sorted(listed, key=lambda one: one[:2]) == sorted(shown, key=lambda one: one[:2])


def test_each_result_stands_once_and_is_in_a_metafile():
    keys = [result[:2] for result in results_in_readmes()]
    assert len(keys) == len(set(keys))
    listed = [result for file in CONFIGS.glob('*/metafile.yml') for result in results_in_metafile(file)]
    assert [result for result in results_in_readmes() if result not in listed] == []
