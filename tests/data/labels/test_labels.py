"""What is particular to each format."""

import pytest
from PIL import Image

from mine_mm.data.detection import read_detection_data
from mine_mm.errors import UserError

PERSON = ('person', 40, 15, 60, 35)


def test_yolo_polygons_comments_and_spellings_of_numbers(folder):
    folder.yolo('a', row='\n0.0\t5e-1  .5 0.2 0.4 # checked\n1 0.1 0.2 0.3 0.2 0.2 0.8')
    assert folder.boxes(read_detection_data(folder.root)) == {'images/a.png': [PERSON, ('helmet', 10, 10, 30, 40)]}


def test_yolo_keypoints_are_not_a_polygon(folder):
    folder.yolo('a', row='0 0.5 0.5 0.2 0.4 0.1 0.1 2 0.9 0.9 2')
    folder.write('data.yaml', 'names: [person]\nkpt_shape: [2, 3]')
    assert folder.boxes(read_detection_data(folder.root)) == {'images/a.png': [PERSON]}


@pytest.mark.parametrize(
    ('row', 'cause'),
    [
        ('0 50 25 20 20', 'pixel coordinates'),
        ('2 0.5 0.5 0.2 0.2', 'class id 2 has no name'),
        ('-1 0.5 0.5 0.2 0.2', 'class id -1 has no name'),
        ('0.5 0.5 0.2 0.2 0', 'class id 0.5 has no name'),
        ('0 0.5 0.5 0.2 0.2 0.93', 'has 6 fields'),
        ('0 0,5 0,5 0,2 0,2', 'should be numbers'),
        ('0 nan 0.5 0.2 0.2', 'should be numbers'),
        ('0 0.5 0.5 0 0.2', 'no width or height'),
        ('0 1.3 0.5 0.2 0.2', 'outside the 100x50 image'),
    ],
)
def test_a_bad_yolo_row_is_reported_with_its_line(folder, row, cause):
    folder.yolo('good')
    folder.yolo('bad', row=f'0 0.5 0.5 0.2 0.4\r\n\r\n{row}\r\n')
    index = read_detection_data(folder.root)
    assert cause in folder.problems(index)['bad.txt', 3]
    assert folder.boxes(index) == {'images/good.png': [PERSON]}


def test_each_folder_may_order_its_classes_txt_differently(folder):
    for split, names in (('train', 'person\nhelmet'), ('val', 'helmet\nperson')):
        folder.image(f'{split}/a.png')
        folder.write(f'{split}/a.txt', '0 0.5 0.5 0.2 0.4')
        folder.write(f'{split}/classes.txt', names)
    index = read_detection_data(folder.root)
    assert index.classes == ('person', 'helmet')
    assert folder.boxes(index) == {'train/a.png': [PERSON], 'val/a.png': [('helmet', *PERSON[1:])]}


@pytest.mark.parametrize(
    ('name', 'content', 'message'),
    [
        ('classes.txt', 'person\n\nhelmet', r'classes\.txt:2: an empty line'),
        ('classes.txt', 'person\n安全帽'.encode('gbk'), r'classes\.txt:2: is not UTF-8'),
        ('data.yaml', 'names: [a, b]\nnc: 3', '"nc" is 3, but there are 2'),
        ('data.yaml', 'names:\n\t- a', r'data\.yaml:2: is not valid YAML'),
        ('data.yaml', 'names: [[a]]', 'not a list of class names'),
    ],
)
def test_doubtful_class_names_stop_reading(folder, name, content, message):
    folder.yolo('a')
    folder.write(name, content)
    with pytest.raises(UserError, match=message):
        read_detection_data(folder.root)


def test_a_yaml_file_may_lie_away_from_its_data(folder, new_folder):
    folder.yolo('day/a', 'night/b')
    text = f'path: {folder.root}\ntrain: images\\day\nval: [images/night]\nnames: {{0: person}}'
    index = read_detection_data(new_folder().write('mine.yml', text))
    assert folder.names(index) == {'train': ['a'], 'val': ['b']}
    assert index.splits['val'][0].boxes[0][:5] == PERSON


def test_two_yaml_files_need_a_choice(folder):
    folder.yolo('a')
    folder.write('one.yaml', 'names: [one]')
    folder.write('two.yaml', 'names: [two]')
    with pytest.raises(UserError, match='several data set files'):
        read_detection_data(folder.root)
    assert read_detection_data(folder.root / 'two.yaml').classes == ('two',)


@pytest.mark.parametrize('encoding', ['GBK', 'GB2312', 'UTF-16', 'UTF-8'])
def test_voc_in_a_declared_encoding(folder, encoding):
    folder.image('a.jpg')
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + folder.voc([('安全帽', 1.5, 2, 30, 40)])
    folder.write('a.xml', text.encode(encoding))
    assert folder.boxes(read_detection_data(folder.root)) == {'a.jpg': [('安全帽', 1.5, 2, 30, 40)]}


def test_voc_parts_polygons_and_difficult_objects(folder):
    folder.image('a.jpg')
    box = '<bndbox><xmin>{}</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>'
    folder.write(
        'a.xml',
        f'<annotation><owner><name>me</name></owner><object><part><name>hand</name>{box.format(9)}</part>'
        f'<name> person </name><difficult>1</difficult>{box.format(1)}</object><object><name>lamp</name>'
        '<polygon><x1>5</x1><y1>9</y1><x2>20</x2><y2>3</y2><x3>7</x3><y3>30</y3></polygon></object></annotation>',
    )
    (record,) = read_detection_data(folder.root).splits['train']
    assert record.boxes == (('person', 1, 2, 30, 40, True), ('lamp', 5, 3, 20, 30, False))


def test_voc_entities_read_no_other_file(folder):
    folder.image('a.jpg')
    head = f'<!DOCTYPE annotation [<!ENTITY x SYSTEM "{folder.write("other.dat", "leaked").as_uri()}">]>'
    folder.write('a.xml', head + folder.voc([PERSON]).replace('person', '&x;'))
    index = read_detection_data(folder.root)
    assert index.classes == ()
    assert 'no name' in folder.problems(index)['a.xml', 3]


@pytest.mark.parametrize(
    ('size', 'box', 'expected'),
    [
        ((0, 0), PERSON, PERSON),
        ((640, 480), PERSON, PERSON),
        ((100, 50), ('person', -5, 10, 120, 51), ('person', 0, 10, 100, 50)),
        ((200, 100), ('person', 80, 30, 120, 70), 'If the image was resized'),
        ((50, 25), ('person', 20, 7, 30, 17), 'was drawn on 50x25'),
        ((100, 50), ('person', 60, 15, 40, 35), 'corners are swapped'),
        ((100, 50), ('person', 0.1, 0.1, 0.6, 0.9), 'look normalised'),
    ],
)
def test_boxes_are_held_against_the_real_size(folder, size, box, expected):
    folder.image('a.jpg')
    folder.write('a.xml', folder.voc([box], size))
    index = read_detection_data(folder.root)
    if isinstance(expected, str):
        assert expected in folder.problems(index)['a.xml', 3]
    else:
        assert folder.boxes(index) == {'a.jpg': [expected]}


def test_boxes_belong_to_the_upright_image(folder):
    tags = Image.Exif()
    tags[0x0112] = 6
    for name, size in (('upright', (50, 100)), ('stored', (100, 50))):
        folder.image(f'{name}.jpg', exif=tags)
        folder.write(f'{name}.xml', folder.voc([('person', 5, 5, 45, 90)], size))
    index = read_detection_data(folder.root)
    ((record,),) = index.splits.values()
    assert record == (folder.root / 'upright.jpg', 50, 100, (('person', 5, 5, 45, 90, False),))
    assert 'before EXIF rotation' in folder.problems(index)['stored.xml', None]


def test_labelme_shapes(folder):
    folder.image('a.jpg')
    shapes = [
        {'label': 'person', 'shape_type': 'rectangle', 'points': [[60, 35], [40, 15]]},
        {'label': 'lamp', 'shape_type': 'circle', 'points': [[20, 20], [23, 24]]},
        {'label': 'belt', 'shape_type': 'polygon', 'group_id': 1, 'points': [[0, 40], [10, 40], [5, 45]]},
        {'label': 'belt', 'shape_type': 'polygon', 'group_id': 1, 'points': [[80, 42], [90, 42], [85, 50]]},
        {'label': 'nose', 'shape_type': 'point', 'points': [[1, 1]]},
    ]
    folder.write('a.json', {'shapes': shapes})
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {'a.jpg': [PERSON, ('lamp', 15, 15, 25, 25), ('belt', 0, 40, 90, 50)]}
    assert any('are not boxes: "nose"' in note for note in index.notes)


def test_coco_categories_are_matched_by_name_and_images_by_split(folder):
    folder.images('train2017/1.jpg', 'val2017/1.jpg')
    folder.write('annotations/instances_train2017.json', folder.coco({'1.jpg': [PERSON]}, {'helmet': 10, 'person': 2}))
    folder.write('annotations/instances_val2017.json', folder.coco({'1.jpg': [PERSON]}, {'helmet': 0, 'person': 10}))
    index = read_detection_data(folder.root)
    assert index.classes == ('person', 'helmet')
    assert folder.boxes(index) == {'train2017/1.jpg': [PERSON], 'val2017/1.jpg': [PERSON]}
    alone = read_detection_data(folder.root / 'annotations/instances_val2017.json')
    assert alone.splits == {'val': index.splits['val']}


def test_coco_polygons_crowds_and_broken_annotations(folder):
    folder.images('a.jpg', 'b.jpg', 'unlisted.jpg')
    document = folder.coco({'a.jpg': [], 'b.jpg': []}, {'person': 1})
    document['annotations'] = [
        {'id': 1, 'image_id': '0', 'category_id': 1.0, 'iscrowd': 1, 'segmentation': [[40, 15, 50, 20, 60, 35]]},
        {'id': 2, 'image_id': 1, 'category_id': 9, 'bbox': [1, 1, 5, 5]},
        {'id': 3, 'image_id': 7, 'category_id': 1, 'bbox': [1, 1, 5, 5]},
        {'id': 4, 'image_id': 1, 'category_id': 1, 'bbox': [1, None, 5, 5]},
    ]
    folder.write('labels.json', document)
    index = read_detection_data(folder.root)
    ((record,),) = index.splits.values()
    assert record.boxes == ((*PERSON, True),)
    assert [problem.message[:33] for problem in index.problems] == [
        'annotation 2: category id 9 has n',
        'annotation 3: no image has the id',
        'annotation 4: "bbox" should be nu',
    ]
    assert any('no COCO file lists' in note and 'unlisted.jpg' in note for note in index.notes)


def test_coco_files_that_disagree_on_an_image(folder):
    folder.images('a.jpg', 'b.jpg')
    folder.write('old.json', folder.coco({'a.jpg': [PERSON], 'b.jpg': []}, {'person': 1}))
    folder.write('new.json', folder.coco({'a.jpg': [PERSON], 'b.jpg': [PERSON]}, {'person': 1}))
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {'a.jpg': [PERSON]}
    assert '"b.jpg" has other boxes' in folder.problems(index)['new.json', None]


@pytest.mark.parametrize('suffix', ['xml', 'json'])
def test_an_empty_file_is_a_negative_and_is_mentioned(folder, suffix):
    folder.image('a.jpg')
    file = folder.write(f'a.{suffix}', '')
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {'a.jpg': []}
    assert f'Empty label files are taken as no objects: {file}.' in index.notes
