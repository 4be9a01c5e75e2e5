import base64
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mine_mm.data.pairs import read_image_data
from mine_mm.data.segmentation import read_segmentation_data
from mine_mm.data.summary import read_any_data
from mine_mm.errors import UserError

NAMES = ('background', '煤', 'rock')
VOC = np.array([(0, 0, 0), (128, 0, 0), (0, 128, 0)], np.uint8)
FORMS = ('index', 'index as RGB', '16 bits', 'palette', 'reordered palette', 'grey palette', 'RGB', 'RGBA', 'LabelMe')


def labels(shift=0, count=3):
    mask = np.zeros((50, 100), np.uint8)
    for label in range(1, count):
        mask[5 + shift : 25 + shift, 30 * label : 30 * label + 20] = label
    return mask


def save(folder, name, mask, form):
    if form == 'LabelMe':
        places = {NAMES[label]: np.argwhere(mask == label)[:, ::-1] for label in np.unique(mask)[1:]}
        corners = {name: (*xy.min(0).tolist(), *xy.max(0).tolist()) for name, xy in places.items()}
        shapes = [dict(label=n, points=[[a, b], [c, b], [c, d], [a, d]]) for n, (a, b, c, d) in corners.items()]
        return folder.write(f'{name}.json', dict(shapes=shapes, imageWidth=100, imageHeight=50))
    pixels = {
        'index as RGB': lambda: np.dstack([mask] * 3),
        '16 bits': lambda: mask.astype(np.uint16),
        'reordered palette': lambda: (mask + 1) % 3,
        'RGB': lambda: VOC[mask],
        'RGBA': lambda: np.dstack([np.where(mask[..., None], VOC[mask], 255), 255 * (mask > 0)]).astype(np.uint8),
    }.get(form, lambda: mask)()
    image = Image.fromarray(pixels)
    palettes = {'palette': VOC, 'reordered palette': VOC[[2, 0, 1]], 'grey palette': np.arange(256).repeat(3)}
    if form in palettes:
        image.putpalette(palettes[form].astype(np.uint8).tobytes())
    image.save(folder.path(f'{name}.png'))


def fill(folder, masks, form='index'):
    for number, mask in enumerate(masks):
        folder.image(f'images/{number}.jpg')
        save(folder, f'masks/{number}', mask, form if isinstance(form, str) else form[number])


def decoded(index):
    records = sorted(record for records in index.splits.values() for record in records)
    return [index.legend.read(r, index.classes, index.legend.aliases) for r in records]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(FORMS), min_size=1, max_size=4), st.booleans())
def test_any_mix_of_forms_gives_the_same_masks(new_folder, forms, has_list):
    folder, masks = new_folder(), [labels(shift) for shift in range(len(forms))]
    fill(folder, masks, forms)
    if has_list:
        folder.write('classes.txt', '\ufeff__ignore__\r\n_background_\r\n煤\r\nrock\r\n\r\n')
    index = read_segmentation_data(folder.root, classes=None if has_list else NAMES)
    assert (index.classes, index.problems) == (NAMES, [])
    np.testing.assert_array_equal(decoded(index), masks)


@pytest.mark.parametrize(
    ('image', 'mask'),
    [
        ('a/x.1.JPG', 'a/x.1'),
        ('x.png', 'x_mask'),
        ('img_dir/train/x.png', 'ann_dir/train/x'),
        ('train/images/x.bmp', 'train/labels/x_label'),
        ('JPEGImages/x.jpg', 'SegmentationClass/x'),
        ('图片/x.jpg', '标签/x'),
        ('images/x.jpg', 'GT/x_GT'),
    ],
)
def test_layouts(folder, image, mask):
    folder.image(image)
    folder.image('SegmentationClassVisualization/x.jpg')
    save(folder, mask, labels(), 'palette')
    index = read_any_data(folder.root)
    assert (index.format, index.classes, index.problems) == ('masks', ('background', 'class_1', 'class_2'), [])
    assert [record.image for record in read_image_data(folder.root).splits['train']] == [folder.root / image]
    np.testing.assert_array_equal(decoded(index), [labels()])


def test_0_and_255_are_two_classes_and_it_says_so(folder):
    fill(folder, [labels(count=2) * 255, labels(3, count=2), labels(5, count=2).astype(bool)])
    index = read_segmentation_data(folder.root, classes=['coal'])
    assert index.classes == ('background', 'coal')
    assert any('0 and 255' in note for note in index.notes)
    np.testing.assert_array_equal(decoded(index), [labels(shift, count=2) for shift in (0, 3, 5)])


def test_255_beside_indices_is_ignored(folder):
    mask = labels()
    mask[:2] = 255
    fill(folder, [mask, labels()])
    np.testing.assert_array_equal(decoded(read_segmentation_data(folder.root)), [mask, labels()])


def test_0_and_255_among_several_classes_is_ambiguous(folder):
    fill(folder, [labels(count=2) * 255, labels()])
    assert 'only 0 and 255' in folder.problems(read_segmentation_data(folder.root))['0.png', None]


@pytest.mark.parametrize('colours', [[(0, 0, 0), (0, 0, 255), (255, 0, 0)], [(0, 0, 0), (128,) * 3, (255,) * 3]])
def test_colours_of_ones_own_are_named_by_colour_or_by_a_labelmap(folder, colours):
    fill(folder, [np.array(colours, np.uint8)[labels()]])
    index = read_segmentation_data(folder.root)
    assert index.classes == ('background', *(f'colour_{bytes(colour).hex()}' for colour in colours[1:]))
    np.testing.assert_array_equal(decoded(index), [labels()])
    folder.write('classes.txt', 'background\nrock\ncoal\n')
    with pytest.raises(UserError, match='which class has which'):
        read_segmentation_data(folder.root)
    lines = [f'{n}:{",".join(map(str, colours[i]))}::\n' for n, i in (('background', 0), ('rock', 2), ('coal', 1))]
    folder.write('labelmap.txt', '# label:color_rgb:parts:actions\n' + ''.join(lines))
    index = read_segmentation_data(folder.root)
    assert index.classes == ('background', 'rock', 'coal')
    np.testing.assert_array_equal(decoded(index), [np.array([0, 2, 1])[labels()]])


@pytest.mark.parametrize('fault', ['speck', 'patch', 'smoothed', 'JPEG', 'small', 'cut short', 'index'])
def test_a_faulty_mask_is_named_and_the_others_are_read(folder, fault):
    fill(folder, [labels(shift) for shift in range(10)], 'RGB')
    pixels, file = VOC[labels(3)], folder.root / 'masks/3.png'
    if fault in ('speck', 'patch', 'index'):
        side = 1 if fault == 'speck' else 20 if fault == 'patch' else 4
        pixels[30 : 30 + side, :side] = 7 if fault == 'index' else (0, 0, 255)
    image = Image.fromarray(pixels)
    image = {'smoothed': image.resize((70, 35)).resize((100, 50)), 'small': image.resize((50, 25), 0)}.get(fault, image)
    image.save(file, 'JPEG' if fault == 'JPEG' else 'PNG')
    if fault == 'cut short':
        file.write_bytes(file.read_bytes()[:-30])
    index = read_segmentation_data(folder.root)
    assert list(folder.problems(index)) == [('3.png', None)]
    assert {'small': 'is 50x25', 'cut short': 'truncated'}.get(fault, 'stray') in index.problems[0].message
    assert len(index.classes) == 3
    np.testing.assert_array_equal(decoded(index), [labels(shift) for shift in range(10) if shift != 3])


@pytest.mark.parametrize('form', ['{}:{},{},{}::', '{} {} {} {}', '{},{},{},{}', '{}\t{}\t{}\t{}', '{}: ({}, {}, {})'])
def test_a_labelmap_as_people_type_it(folder, form):
    fill(folder, [labels()], 'RGB')
    text = '\n'.join(form.format(name, *VOC[i]) for name, i in (('background', 0), ('seam 2', 2), ('煤', 1)))
    folder.write('labelmap.txt', text)
    index = read_segmentation_data(folder.root)
    assert index.classes == ('background', 'seam 2', '煤')
    np.testing.assert_array_equal(decoded(index), [np.array([0, 2, 1])[labels()]])
    folder.write('labelmap.txt', f'My classes\n{text}')
    with pytest.raises(UserError, match=r'labelmap\.txt:1'):
        read_segmentation_data(folder.root)


def test_one_photo_saved_twice_is_not_a_mask(folder):
    folder.images('a.jpg', 'a.png', 'b.jpg', 'c.jpg')
    assert sum(map(len, read_any_data(folder.root).splits.values())) == 4


def test_some_classes_are_picked_and_the_rest_are_background(folder):
    fill(folder, [labels()])
    folder.write('classes.txt', '\n'.join(NAMES))
    index = read_segmentation_data(folder.root, classes=['rock'])
    assert index.classes == ('background', 'rock')
    np.testing.assert_array_equal(decoded(index), [labels() == 2])
    with pytest.raises(UserError, match='Ask only for those'):
        read_segmentation_data(folder.root, classes=['coal', 'rock'])


def test_labelme_shapes_of_every_kind(folder):
    stencil = io.BytesIO()
    Image.fromarray(np.eye(3, dtype=np.uint8)).save(stencil, 'PNG')
    shapes = [
        dict(label='coal', shape_type='rectangle', points=[[39, 29], [0, 0]]),
        dict(label='_background_', shape_type='rectangle', points=[[0, 0], [9, 9]]),
        dict(label='__ignore__', shape_type='rectangle', points=[[10, 0], [19, 4]]),
        dict(label='rock', shape_type='circle', points=[[70, 25], [70, 35]]),
        dict(
            label='rock',
            shape_type='mask',
            points=[[89.6, 0], [91.6, 2]],
            mask=base64.b64encode(stencil.getvalue()).decode(),
        ),
        dict(label='crack', shape_type='line', points=[[0, 0], [99, 49]]),
    ]
    folder.image('a.jpg')
    folder.write('a.json', dict(shapes=shapes))
    index = read_any_data(folder.root, masks=True)
    (mask,) = decoded(index)
    assert (index.classes, index.problems) == (('background', 'coal', 'rock'), [])
    assert ((mask == 1).sum(), (mask == 255).sum(), (mask[:3, 90:93] == 2).tolist()) == (1050, 50, np.eye(3).tolist())
    assert (mask[:, :89] == 2).sum() == pytest.approx(np.pi * 10.5**2, rel=0.03)
    assert any('not drawn: "crack"' in note for note in index.notes)


def test_an_image_without_a_mask_is_never_taken_for_background(folder):
    fill(folder, [labels(), labels(1)])
    folder.image('images/new.jpg')
    assert len(decoded(read_segmentation_data(folder.root))) == 2
    folder.write('train.txt', '0\n1\nnew\n')
    assert 'no mask' in folder.problems(read_segmentation_data(folder.root))['new.jpg', None]


def test_the_public_set_of_palette_and_rgb_masks(shared_data):
    index = read_segmentation_data(shared_data / 'coal-rock', classes=['background', 'coal', 'gangue'])
    assert (index.problems, [len(records) for records in index.splits.values()]) == ([], [154, 56])
    counts = sum(np.bincount(mask.ravel(), minlength=3) for mask in decoded(index))
    np.testing.assert_allclose(counts / counts.sum(), [0.8374, 0.0933, 0.0693], atol=6e-4)
