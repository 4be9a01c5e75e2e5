"""Masks mean what the tool that saved them meant."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as runs

from mine_mm.data.segmentation import read_segmentation_data
from mine_mm.errors import UserError

BLACK, WHITE, GREY, RED, BLUE = (0, 0, 0), (255,) * 3, (128,) * 3, (128, 0, 0), (20, 60, 200)


def stripes(*values_and_widths):
    """100x50."""
    return np.concatenate([np.stack([[value] * width] * 50) for value, width in values_and_widths], 1).astype('u1')


def put(folder, name, pixels, palette=None, photo=None):
    image = Image.fromarray(pixels)
    if palette:
        image.putpalette(np.ravel(palette).tolist())
    image.save(folder.path((photo and name) or f'masks/{name}.png'))
    folder.image(photo or f'images/{name}.jpg')


def shares(root, **options):
    """For each image in the order of their paths, the percentage of each class that it shows."""
    index = read_segmentation_data(root, **options)
    assert index.problems == []
    records = sorted((record for split in index.splits.values() for record in split), key=lambda record: record.image)
    masks = [index.legend.read(record, index.classes, index.legend.aliases) for record in records]
    names = dict(enumerate(index.classes)) | {255: None}
    return [{names[label]: round(100 * (mask == label).mean()) for label in np.unique(mask)} for mask in masks]


def polygon(label, left, right):
    return dict(label=label, shape_type='polygon', points=[[left, 0], [right - 1, 0], [right - 1, 49], [left, 49]])


@pytest.mark.parametrize('background', ['background', 'Background', '背景'])
def test_the_classes_not_asked_for_join_the_background_wherever_it_is_listed(folder, background):
    folder.write('labelmap.txt', f'Coal:128,0,0::\nRock:128,128,128::\n{background}:0,0,0::\nbolt:20,60,200::\n')
    put(folder, 'a', stripes((RED, 10), (GREY, 20), (BLUE, 30), (BLACK, 40)))
    assert shares(folder.root, classes=['Coal', 'Rock']) == [{background: 70, 'Coal': 10, 'Rock': 20}]


def test_without_a_background_no_class_takes_in_the_others(folder):
    folder.write('classes.txt', 'rock\ncoal\nmesh')
    put(folder, 'a', stripes((0, 50), (1, 30), (2, 20)))
    assert shares(folder.root, classes=['coal']) == [dict(background=70, coal=30)]
    assert shares(folder.root, classes=['rock', 'coal']) == [dict(background=20, rock=50, coal=30)]


@pytest.mark.parametrize(('names', 'bare'), [('coal\nrock', 'background'), ('coal\nbg\nrock', 'bg')])
def test_what_no_shape_covers_is_not_the_first_class_of_a_list(folder, names, bare):
    folder.write('labels.txt', names)
    folder.image('a.jpg')
    folder.write('a.json', dict(shapes=[polygon('coal', 0, 20), polygon('rock', 50, 60) | dict(difficult=True)]))
    assert shares(folder.root) == [{bare: 70, 'coal': 20, None: 10}]


def test_a_label_map_names_grey_masks_by_its_lines_and_binary_ones_by_black(folder):
    folder.write('labelmap.txt', 'Coal:40,120,30::\nbackground:0,0,0::\n')
    put(folder, 'a', stripes((0, 30), (1, 70)))
    assert shares(folder.root) == [dict(Coal=30, background=70)]
    put(folder, 'a', stripes((255, 30), (0, 70)))
    assert shares(folder.root) == [dict(Coal=30, background=70)]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([BLACK, WHITE, GREY, RED, BLUE, (1, 1, 1), (0, 128, 0)]), min_size=3, max_size=3))
def test_a_palette_of_any_colours_keeps_its_indices(new_folder, palette):
    folder = new_folder()
    folder.write('classes.txt', 'rock\ncoal\nmesh')
    put(folder, 'a', stripes((0, 20), (1, 50), (2, 30)), palette)
    put(folder, 'b', stripes((2, 100)), palette)
    assert shares(folder.root) == [dict(rock=20, coal=50, mesh=30), dict(mesh=100)]


def test_black_coal_in_a_set_that_mixes_palettes_with_indices_and_has_no_list(folder):
    put(folder, 'a', stripes((0, 75), (1, 25)), [GREY, BLACK])
    put(folder, 'b', stripes((0, 75), (1, 25)))
    assert shares(folder.root, classes=['background', 'coal']) == [dict(background=75, coal=25)] * 2


def test_a_palette_that_a_quantiser_made_of_a_binary_mask_keeps_black_as_background(folder):
    put(folder, 'a', stripes((1, 75), (0, 25)), [WHITE, BLACK])
    assert shares(folder.root, classes=['coal']) == [dict(background=75, coal=25)]


@pytest.mark.parametrize(
    ('name', 'text', 'values'),
    [
        ('_classes.csv', 'Pixel Value, Class\n0, background\n1, coal\n2, mesh\n3, rock', (0, 1, 3)),
        (
            '_classes.csv',
            'My classes;\r\n"Class";"Value"\r\n"rock";255\r\n;\r\ncoal;128\r\nbackground;0',
            (0, 128, 255),
        ),
        ('classes.csv', 'id,name,state\n0.0,background,new\n1E+00,coal,\n3,rock,checked', (0, 1, 3)),
        ('classes.txt', '0 background\n7: rock\n1 coal', (0, 1, 7)),
        ('class_dict.csv', 'name,r,g,b\ncoal,128,0,0\nrock,20,60,200\nbackground,0,0,0', (BLACK, RED, BLUE)),
        ('class_dict.csv', 'B,G,R,name\n0,0,128,coal\n200,60,20,rock\n0,0,0,background', (BLACK, RED, BLUE)),
        (
            'class_dict.csv',
            'name,id,red,green,blue\nbackground,0,0,0,0\ncoal,1,128,0,0\nrock,2,20,60,200',
            (BLACK, RED, BLUE),
        ),
        ('label_colors.txt', '128 0 0 coal\n20 60 200 rock\n0 0 0 background', (BLACK, RED, BLUE)),
    ],
)
def test_lists_that_state_each_value_or_colour(folder, name, text, values):
    folder.write(f'train/{name}', text)
    put(folder, 'train/a_mask.png', stripes(*zip(values, (50, 20, 30), strict=True)), photo='train/a.jpg')
    assert shares(folder.root) == [dict(background=50, coal=20, rock=30)]


def test_each_folder_may_number_its_masks_by_a_list_of_its_own(folder):
    """As LabelMe exports single files."""
    for name, names in dict(a='rock', b='coal\nrock').items():
        folder.write(f'{name}_json/label_names.txt', f'_background_\n{names}\n')
        folder.image(f'{name}_json/label_viz.png')
        pixels = stripes((0, 50), (1, 20), (1 + names.count('\n'), 30))
        put(folder, f'{name}_json/label.png', pixels, [BLACK, RED, (0, 128, 0)], photo=f'{name}_json/img.png')
    assert shares(folder.root) == [dict(background=50, rock=50), dict(background=50, coal=20, rock=30)]


@pytest.mark.parametrize(
    ('values', 'names'),
    [
        ([(1, 2), (0, 1)], None),  # anew in each image
        ([(1, 2), (0, 3)], None),  # for each object
        ([(2, 1), (0, 1)], None),  # alike in all, so that the shapes only name them
        ([(2, 1), (0, 1)], 'background\ncoal\nrock'),  # against their list
    ],
)
def test_masks_are_held_against_their_labelme_files(folder, values, names):
    for name, (coal, rock) in zip('ab', values, strict=True):
        put(folder, name, stripes((coal, 20), (0, 30), (rock, 50)))
        shapes = [polygon('coal', 0, 20)] * bool(coal) + [polygon('rock', 50, 100)]
        folder.write(f'images/{name}.json', dict(shapes=shapes))
    if names:
        folder.write('classes.txt', names)
    assert shares(folder.root) == [dict(background=30, coal=20, rock=50), dict(background=50, rock=50)]
    put(folder, 'c', stripes((1, 100)))
    is_in_doubt = bool(names) or values[0] != (2, 1)
    assert [p.file.name for p in read_segmentation_data(folder.root).problems] == ['c.png'] * is_in_doubt


def test_a_retouched_mask_outranks_the_shapes_that_it_agrees_with(folder):
    put(folder, 'a', stripes((1, 25), (0, 75)))
    folder.write('images/a.json', dict(shapes=[polygon('coal', 0, 20)]))
    assert shares(folder.root) == [dict(background=75, coal=25)]


def test_a_segmentor_takes_vocs_lists_for_segmentation(folder):
    for name in 'abc':
        put(folder, f'SegmentationClass/{name}.png', stripes((0, 50), (1, 50)), photo=f'JPEGImages/{name}.jpg')
    folder.image('JPEGImages/d.jpg')
    for task, train, val in (('Main', 'a\nd', 'b\nc'), ('Segmentation', 'b\nc', 'a')):
        folder.write(f'ImageSets/{task}/train.txt', train)
        folder.write(f'ImageSets/{task}/val.txt', val)
    index = read_segmentation_data(folder.root)
    assert (folder.names(index), index.problems) == ({'train': ['b', 'c'], 'val': ['a']}, [])


def coco_with(folder, *segmentations):
    folder.images('a.jpg', 'b.jpg')
    boxes = [('rock', 10, 0, 20, 50), ('coal', 0, 0, 50, 50), ('coal', 90, 0, 100, 50), ('lamp', 60, 0, 70, 50)]
    document = folder.coco({'a.jpg': boxes, 'b.jpg': []}, dict(coal=1, rock=2, lamp=3))
    for annotation, segmentation in zip(document['annotations'], segmentations, strict=False):
        annotation['segmentation'] = segmentation
    return folder.write('instances.json', document)


HALF = [[0, 0, 50, 0, 50, 50, 0, 50]]
PACKED = runs.encode(np.asfortranarray(stripes((0, 10), (1, 10), (0, 80))))['counts'].decode()


@pytest.mark.parametrize(
    'rock',
    [
        [[10, 0, 15, 0, 15, 50, 10, 50], [15, 0, 20, 0, 20, 50, 15, 50]],
        dict(size=[50, 100], counts=[500, 500, 4000]),
        dict(size=[50, 100], counts=PACKED),
    ],
)
def test_cocos_outlines_with_the_smaller_on_top_and_a_bare_box_unscored(folder, rock):
    file = coco_with(folder, rock, HALF)
    assert shares(file) == [{'background': 40, 'coal': 40, 'rock': 10, None: 10}, dict(background=100)]
    assert shares(folder.root, classes=['rock'])[0] == dict(background=90, rock=10)


@pytest.mark.parametrize(
    ('rock', 'cause'),
    [
        (dict(size=[100, 50], counts=[500, 500, 4000]), 'is not 100x50'),
        (dict(size=[50, 100], counts=[500, 500]), 'do not fill'),
        (dict(size=[50, 100], counts='é'), 'do not fill'),
        (dict(size=[50, 100], counts=PACKED[:4]), 'do not fill'),
        (dict(size=[50, 100], counts=PACKED * 3), 'do not fill'),
        ([[0, 0, 1e9, 0, 5, 5]], 'far outside'),
        ([[0, 0, 5, 5]], 'under three points'),
    ],
)
def test_a_broken_outline_is_a_problem(folder, rock, cause):
    (problem,) = read_segmentation_data(coco_with(folder, rock, HALF)).problems
    assert cause in problem.message


def test_yolos_polygons_and_not_its_boxes(folder):
    folder.yolo('a')
    with pytest.raises(UserError, match='no polygons'):
        read_segmentation_data(folder.root)
    folder.yolo('a', row='1 0 0 0.3 0 0.3 1 0 1')
    assert shares(folder.write('data.yaml', 'train: images\nnames: [rock, coal]')) == [dict(background=70, coal=30)]


@pytest.mark.parametrize('names', ['coal\nbackground', 'background\ncoal'])
def test_black_is_the_background_of_a_binary_mask_in_any_order_of_names(folder, names):
    folder.write('classes.txt', names)
    put(folder, 'a', stripes((0, 70), (255, 30)))
    assert shares(folder.root) == [dict(background=70, coal=30)]


def test_a_crowds_pixels_are_learnt_and_a_difficult_objects_are_not(folder):
    folder.image('a.jpg')
    document = folder.coco({'a.jpg': [('coal', 0, 0, 50, 50), ('coal', 90, 0, 100, 50)]}, dict(coal=1))
    document['annotations'][0] |= dict(segmentation=HALF, iscrowd=1)
    document['annotations'][1] |= dict(segmentation=[[90, 0, 100, 0, 100, 50, 90, 50]], attributes=dict(difficult=True))
    assert shares(folder.write('instances.json', document)) == [{'background': 40, 'coal': 50, None: 10}]


def outline(folder, form, spans_by_image):
    """Upright stripes as polygons, from (class, left, right)."""
    ids = dict(coal=0, rock=1)
    if form == 'coco':
        boxes = {f'{name}.jpg': [(c, x1, 0, x2, 50) for c, x1, x2 in spans] for name, spans in spans_by_image.items()}
        document = folder.coco(boxes, ids)
        for annotation in document['annotations']:
            x, _, width, _ = annotation['bbox']
            annotation['segmentation'] = [[x, 0, x + width, 0, x + width, 50, x, 50]]
        folder.write('instances.json', document)
        return
    folder.write('data.yaml', 'train: images\nnames: [coal, rock]')
    for name, spans in spans_by_image.items():
        rows = (f'{ids[c]} {x1 / 100} 0 {x2 / 100} 0 {x2 / 100} 1 {x1 / 100} 1\n' for c, x1, x2 in spans)
        folder.write(f'labels/{name}.txt', ''.join(rows))


@pytest.mark.parametrize('form', ['coco', 'yolo'])
@pytest.mark.parametrize('values', [[(1, 2), (0, 1)], [(1, 2), (0, 3)], [(2, 1), (0, 1)]])
def test_masks_are_held_against_the_polygons_that_they_were_made_from(folder, form, values):
    for name, (coal, rock) in zip('ab', values, strict=True):
        put(folder, name, stripes((coal, 20), (0, 30), (rock, 50)))
    outline(folder, form, dict(a=[('coal', 0, 20), ('rock', 50, 100)], b=[('rock', 50, 100)]))
    assert shares(folder.root) == [dict(background=30, coal=20, rock=50), dict(background=50, rock=50)]


def test_masks_that_show_more_than_the_polygons_are_left_as_they_are(folder):
    folder.write('masks/classes.txt', 'floor\nbelt\nroof')
    for name in 'ab':
        put(folder, name, stripes((0, 50), (1, 20), (2, 30)))
    outline(folder, 'coco', dict(a=[('coal', 50, 70)], b=[('rock', 50, 70)]))
    assert shares(folder.root) == [dict(floor=50, belt=20, roof=30)] * 2
