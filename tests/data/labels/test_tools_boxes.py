"""Boxes mean what the tool that saved them meant."""

import json
import math
import shutil
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity, box

from mine_mm.data.detection import read_detection_data
from mine_mm.errors import UserError

PERSON = ('person', 40, 15, 60, 35)
ROW = '0 0.5 0.5 0.2 0.4\n'


def only_boxes(folder):
    index = read_detection_data(folder.root)
    assert index.problems == []
    return index.splits['train'][0].boxes


def cvat_attributes(**values):
    pairs = ''.join(f'<attribute><name>{key}</name><value>{value}</value></attribute>' for key, value in values.items())
    return f'<attributes>{pairs}</attributes></object>'


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(-360, 360), st.sampled_from(['coco', 'voc', 'roLabelImg']))
def test_a_turned_box_becomes_the_upright_one_around_it(new_folder, degrees, form):
    folder, drawn = new_folder(), ('prop', 30, 20, 70, 30)
    folder.image('a.jpg')
    if form == 'coco':
        document = folder.coco({'a.jpg': [drawn]}, {'prop': 1})
        document['annotations'][0] |= dict(segmentation=[], attributes=dict(occluded=False, rotation=degrees))
        folder.write('instances.json', document)
    elif form == 'voc':
        folder.write('a.xml', folder.voc([drawn]).replace('</object>', cvat_attributes(rotation=degrees)))
    else:
        fields = f'<cx>50</cx><cy>25</cy><w>40</w><h>10</h><angle>{math.radians(degrees)}</angle>'
        folder.write(
            'a.xml', f'<annotation><object><name>prop</name><robndbox>{fields}</robndbox></object></annotation>'
        )
    assert only_boxes(folder)[0][1:5] == pytest.approx(affinity.rotate(box(*drawn[1:]), degrees).bounds, abs=0.002)


@pytest.mark.parametrize(
    ('fields', 'is_crowd'),
    [
        (dict(iscrowd=1, segmentation=dict(counts=[], size=[50, 100]), attributes=dict(occluded=False)), False),
        (dict(iscrowd=1, segmentation=dict(counts=[], size=[50, 100]), attributes=dict(rotation=45)), False),
        (dict(iscrowd=1, segmentation=dict(counts=[], size=[50, 100])), True),
        (dict(iscrowd=1, attributes=dict(occluded=False)), True),
        (dict(iscrowd=0, attributes=dict(difficult='true')), True),
        (dict(iscrowd='0', ignore=0, attributes=dict(difficult='false')), False),
    ],
)
def test_cvats_brush_and_ellipse_are_objects_and_cocos_crowd_is_not(folder, fields, is_crowd):
    folder.image('a.jpg')
    document = folder.coco({'a.jpg': [PERSON]}, {'person': 1})
    document['annotations'][0] |= fields
    folder.write('instances.json', document)
    assert only_boxes(folder) == ((*PERSON, is_crowd),)


def test_difficult_in_x_anylabeling_and_in_labelmes_flags(folder):
    folder.image('a.jpg')
    marks = [dict(difficult=True), dict(flags=dict(difficult=True)), dict(difficult=False, flags={}, attributes={})]
    shapes = [
        dict(label='person', shape_type='rectangle', points=[[x, 1], [x + 9, 1], [x + 9, 9], [x, 9]]) | mark
        for x, mark in enumerate(marks)
    ]
    folder.write('a.json', dict(shapes=shapes))
    assert [each.crowd for each in only_boxes(folder)] == [True, True, False]


@pytest.mark.parametrize('form', ['yolo', 'voc', 'coco', 'labelme'])
def test_a_repeated_box_counts_once_and_another_class_on_it_stays(folder, form):
    boxes = [PERSON, ('helmet', *PERSON[1:]), PERSON]
    folder.image('a.jpg')
    if form == 'yolo':
        folder.write('classes.txt', 'person\nhelmet')
        folder.write('a.txt', f'{ROW}1{ROW[1:]}0 0.4 0.3 0.6 0.3 0.6 0.7\n0 0.500000 0.500000 0.200000 0.400000')
    elif form == 'labelme':
        folder.write('a.json', dict(shapes=[dict(label=b[0], points=[b[1:3], b[3:]]) for b in boxes]))
    elif form == 'voc':
        folder.write('a.xml', folder.voc(boxes))
    else:
        folder.write('all.json', folder.coco({'a.jpg': boxes}, dict(person=1, helmet=2)))
    assert [each[:5] for each in only_boxes(folder)] == boxes[:2]


@pytest.mark.parametrize(
    ('image', 'written'),
    [
        ('巷道 1', quote('巷道 1')),
        (quote('巷道 1'), '巷道 1'),
        ('巷道 1', quote(quote('巷道 1'))),
        ('巷道', f'5e0c7a1b-{quote("巷道")}'),
        ('belt', '5e0c7a1b__site%5Cbelt'),
        ('100% dust', '100% dust'),
    ],
)
@pytest.mark.parametrize('form', ['yolo', 'coco'])
def test_names_as_label_studio_escapes_them(folder, image, written, form):
    folder.images(f'images/{image}.jpg')
    if form == 'yolo':
        folder.write('classes.txt', 'person')
        folder.write(f'labels/{written}.txt', ROW)
    else:
        folder.write('result.json', folder.coco({f'/data/local-files/?d={written}.jpg': [PERSON]}, {'person': 0}))
    assert only_boxes(folder) == ((*PERSON, False),)


def versions(folder):
    """v1 has the images a and z, and v2 has a, b and c."""
    for version, names in (('v1', ['train/a', 'val/z', 'test/y']), ('v2', ['train/a', 'train/b', 'val/c'])):
        for name in names:
            folder.image(f'{version}/images/{name}.png')
            folder.write(f'{version}/labels/{name}.txt', ROW)


def places(index):
    assert index.problems == [] and all(r.boxes for split in index.splits.values() for r in split)
    return {split: [f'{r.image.parts[-4]}/{r.image.stem}' for r in records] for split, records in index.splits.items()}


@pytest.mark.parametrize(('file', 'path'), [('v1/', '{}/v2'), ('v1/', '..\\v2'), ('v1/', 'v2'), ('', './v2')])
def test_the_folder_that_path_names_comes_before_the_files_own(folder, file, path):
    versions(folder)
    text = f'path: {path.format(folder.root)}\ntrain: images/train\nval: images/val\ntest: images/test\nnames: [person]'
    index = read_detection_data(folder.write(f'{file}data.yaml', text))
    assert places(index) == {'train': ['v2/a', 'v2/b'], 'val': ['v2/c']}


@pytest.mark.parametrize('lists', ['v1', 'lists', 'v2'])
@pytest.mark.parametrize('start', ['{}/v2', '../v2'])
def test_lists_may_lie_anywhere_and_name_images_anywhere(folder, lists, start):
    versions(folder)
    shutil.rmtree(folder.root / 'v1/images/test')
    shutil.rmtree(folder.root / 'v1/labels/test')
    for split, names in dict(train='ab', val='c').items():
        folder.write(
            f'{lists}/{split}.txt', ''.join(f'{start.format(folder.root)}/images/{split}/{n}.png\n' for n in names)
        )
    folder.write('v1/data.yaml', f'train: ../{lists}/train.txt\nval: ../{lists}/val.txt\nnames: [person]')
    assert places(read_detection_data(folder.root / 'v1')) == {'train': ['v2/a', 'v2/b'], 'val': ['v2/c']}


def test_nc_without_names(folder):
    folder.yolo('a', row=f'1{ROW[1:]}')
    folder.write('site.yaml', 'train: images\nnc: 2')
    assert read_detection_data(folder.root).classes == ('person', 'helmet')
    folder.write('classes.txt', 'person')
    with pytest.raises(UserError, match=r'"nc" is 2, but .*classes\.txt has 1 names'):
        read_detection_data(folder.root)
    folder.path('classes.txt').unlink()
    assert (read_detection_data(folder.root).classes, only_boxes(folder)[0].label) == (
        ('class_0', 'class_1'),
        'class_1',
    )


def named_in(folder, form, name, encoding):
    def write(file, text):
        folder.write(file, text.replace('\n', '\r\n').encode(encoding))

    folder.image('a.jpg')
    if form in ('classes.txt', 'data.yaml'):
        write(form, f'{name}\n' if form == 'classes.txt' else f'names: [{name}]\n')
        write('a.txt', ROW)
        write('train.txt', 'a.jpg\n')
    elif form == 'voc':
        write('a.xml', folder.voc([(name, *PERSON[1:])]))
    else:
        write('a.json', json.dumps(dict(shapes=[dict(label=name, points=[[40, 15], [60, 35]])]), ensure_ascii=False))


FORMS = ['classes.txt', 'data.yaml', 'voc', 'labelme']


@pytest.mark.parametrize('form', FORMS)
@pytest.mark.parametrize('encoding', ['utf-8-sig', 'utf-16'])
def test_a_byte_order_mark_is_honoured(folder, form, encoding):
    named_in(folder, form, '安全帽', encoding)
    assert only_boxes(folder) == (('安全帽', *PERSON[1:], False),)


@pytest.mark.parametrize('form', FORMS)
@pytest.mark.parametrize('name', ['安全帽', '煤', '石头'])  # the bytes of the last two are valid UTF-8 by chance
def test_undeclared_gbk_is_named_with_its_fix(folder, form, name):
    named_in(folder, form, name, 'gbk')
    try:
        said = str(read_detection_data(folder.root).problems)
    except UserError as error:
        said = str(error)
    assert 'GBK' in said and 'as UTF-8' in said


@pytest.mark.parametrize('name', ['pelle à main', 'Größe', 'вода', 'νερό', '90°'])
def test_other_languages_are_not_taken_for_gbk(folder, name):
    named_in(folder, 'classes.txt', name, 'utf-8')
    assert only_boxes(folder)[0].label == name


@pytest.mark.parametrize(
    ('name', 'declared', 'saved'),
    [
        *((name, 'GBK', saved) for name in ('安全帽', '工人', '煤', '石头') for saved in ('utf-8', 'utf-8-sig', 'gbk')),
        ('人员', 'gb2312', 'utf-8'),
        ('人员', 'UTF-16', 'utf-8'),
        *(('Größe', 'ISO-8859-1', saved) for saved in ('utf-8', 'latin-1')),
    ],
)
def test_xml_that_was_saved_again_as_utf8_under_its_old_declaration(folder, name, declared, saved):
    folder.image('a.jpg')
    text = f'<?xml version="1.0" encoding="{declared}"?>\n' + folder.voc([(name, *PERSON[1:])])
    folder.write('a.xml', text.encode(saved))
    assert only_boxes(folder)[0].label == name


@pytest.mark.parametrize(('listed', 'name'), [('person\nhelmet\n', 'helmet'), ('miner\nhat\n', 'miner')])
def test_label_studios_own_ids_count_unless_the_list_was_edited(folder, listed, name):
    folder.yolo('a')
    folder.write('classes.txt', listed)
    folder.write('notes.json', dict(categories=[dict(id=5, name='person'), dict(id=0, name='helmet')]))
    assert only_boxes(folder)[0].label == name


def test_labelmes_xml_as_cvat_and_the_website_save_it(folder):
    folder.image('a.jpg')
    points = ''.join(f'<pt><x>{x}</x><y>{y}</y></pt>' for x, y in [(30, 20), (70, 20), (70, 30), (30, 30)])
    extras = [
        '<deleted>0</deleted><type>bounding_box</type><attributes>lit=no, rotation=90.0</attributes>',
        '<deleted>1</deleted>',
        '<attributes>rotation=90.0, difficult=True</attributes>',
    ]
    objects = ''.join(f'<object><name>prop</name><polygon>{points}</polygon>{extra}</object>' for extra in extras)
    folder.write('a.xml', f'<annotation>{objects}</annotation>')
    assert only_boxes(folder) == (('prop', 45, 5, 55, 45, False), ('prop', 30, 20, 70, 30, True))


@pytest.mark.parametrize('place', ['work/v2', 'work/datasets/v2', 'settings/datasets/v2'])
def test_path_from_the_working_folder_or_from_datasets(folder, monkeypatch, place):
    versions(folder)
    (folder.root / 'v2').rename(folder.path(place))
    monkeypatch.chdir(folder.path('work/x').parent)
    file = folder.write('settings/site/data.yaml', 'path: v2\ntrain: images/train\nval: images/val\nnames: [person]')
    assert places(read_detection_data(file)) == {'train': ['v2/a', 'v2/b'], 'val': ['v2/c']}


def test_a_path_that_leads_nowhere_is_said(folder):
    versions(folder)
    index = read_detection_data(folder.write('v2/data.yaml', 'path: D:/v3\ntrain: images/train\nnames: [person]'))
    assert any('"path"' in note and 'leads to no data' in note for note in index.notes)
