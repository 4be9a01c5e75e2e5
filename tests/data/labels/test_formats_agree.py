"""One data set, written in all four formats, gives the same records."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.detection import read_detection_data

CLASSES = ['anchor bolt', 'no', 'R&D <1>', '007', '安全帽']
STEMS = ['a', 'frame (2)', 'x.rf.01', 'y.jpg', '巷道 3', '[cam]7', 'IMG_0001', 'test']


@st.composite
def pictures(draw):
    width, height = draw(st.integers(8, 64)), draw(st.integers(8, 64))

    def span(limit):
        start = draw(st.integers(0, 4 * (limit - 2)))
        return start / 4, draw(st.integers(start + 8, 4 * limit)) / 4

    spans = [(span(width), span(height)) for _ in range(draw(st.integers(0, 3)))]
    boxes = [(draw(st.sampled_from(CLASSES)), x1, y1, x2, y2) for (x1, x2), (y1, y2) in spans]
    return draw(st.sampled_from(['.jpg', '.JPG', '.Png', '.jpeg'])), (width, height), boxes


def write(folder, format, data, dress):
    for stem, (suffix, (width, height), boxes) in data.items():
        folder.image(f'images/{stem}{suffix}', (width, height))
        if format == 'voc':
            folder.write(f'Annotations/{stem}.XML', dress(folder.voc(boxes, (width, height))))
        elif format == 'yolo':
            rows = [
                f'{CLASSES.index(name)} {(x1 + x2) / 2 / width:.6f} {(y1 + y2) / 2 / height:.6f} '
                f'{(x2 - x1) / width:.6f} {(y2 - y1) / height:.6f}\n'
                for name, x1, y1, x2, y2 in boxes
            ]
            folder.write(f'labels/{stem}.txt', dress(''.join(rows)))
            folder.write('data.yaml', dress('names:\n' + ''.join(f'- {name}\n' for name in CLASSES)))
        elif format == 'labelme':
            shapes = [
                {'label': name, 'shape_type': 'polygon', 'points': [[x2, y1], [x1, y2], [x2, y2]]}
                for name, x1, y1, x2, y2 in boxes
            ]
            folder.write(f'images/{stem}.json', {'shapes': shapes, 'imagePath': f'..\\old\\{stem}{suffix}'})
    if format == 'coco':
        by_image = {f'D:\\set\\images\\{stem}{suffix}': boxes for stem, (suffix, _, boxes) in data.items()}
        ids = {name: 3 * number for number, name in enumerate(CLASSES)}
        folder.write('annotations/all.json', folder.coco(by_image, ids))
    for litter in ('.DS_Store', 'images/._a.jpg', 'images/Thumbs.db', '__MACOSX/images/b.jpg'):
        folder.write(litter, b'\0\5\26\7')


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(data=st.dictionaries(st.sampled_from(STEMS), pictures(), min_size=1), windows=st.booleans())
def test_four_formats_give_identical_records(new_folder, data, windows):
    used = sorted({box[0] for _, _, boxes in data.values() for box in boxes})
    expected = {stem + suffix: (*size, boxes) for stem, (suffix, size, boxes) in data.items()}
    splits = []
    for format in ('voc', 'yolo', 'labelme', 'coco'):
        folder = new_folder()
        write(folder, format, data, lambda text: '\ufeff' + text.replace('\n', '\r\n') if windows else text)
        index = read_detection_data(folder.root, classes=used)
        assert (index.format, index.problems) == (format, [])
        assert {
            record.image.name: (record.width, record.height, [box[:5] for box in record.boxes])
            for records in index.splits.values()
            for record in records
        } == expected
        splits.append(folder.names(index))
    assert splits == [splits[0]] * 4
