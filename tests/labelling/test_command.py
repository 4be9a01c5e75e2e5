import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image, write_image
from mine_mm.data.segmentation import read_segmentation_data
from mine_mm.imaging.fusion import Fusion
from mine_mm.runtime.description import Description
from mine_mm.runtime.model import Model

FORMATS = ['yolo', 'voc', 'coco', 'labelme']


class BrightThings(Model):
    """Finds what is white, so that the right labels are known."""

    def __init__(self, task='detection', classes=('lamp', '工人'), **about):
        self.description = Description(task, classes, 0.5, **about)

    def detect(self, bgr, score_thr):
        x, y, width, height = cv2.boundingRect(self.segment(bgr))
        return np.array([[x, y, x + width, y + height]] * 2, float), np.array([0.9, 0.2]), np.array([1, 0])

    def segment(self, bgr):
        return (bgr.min(2) > 200).astype(np.uint8)


def frame(x):
    image = np.tile(np.linspace(20, 120, 160, dtype=np.uint8)[None, :, None], (96, 1, 3))
    if x is not None:
        image[32:64, x : x + 16] = 255
    return image


@pytest.fixture
def label(mine_mm, monkeypatch, tmp_path, write_video):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / '巷道 1.mkv', [frame(x) for x in (None, 16, 16, 64, 16, 112) for _ in range(10)])

    def run(*words, model=None):
        monkeypatch.setattr('mine_mm.labelling.labeller.open_model', lambda *_, **__: model or BrightThings())
        return mine_mm('label', *words, '--out', 'out')

    return run


def records(index):
    assert index.problems == []
    return sorted(record for split in index.splits.values() for record in split)


def contents():
    return {file.name: file.read_bytes() for file in Path('out').iterdir() if not file.name.startswith('.')}


@pytest.mark.parametrize('format', FORMATS)
def test_each_form_is_read_back_and_says_who_labelled_it(label, format):
    assert label('巷道 1.mkv', '--format', format) == 0
    index = read_detection_data(Path('out'))
    assert index.format == format
    assert {r.image.name: [box[:5] for box in r.boxes] for r in records(index)} == {
        f'巷道 1_00000{second}000.jpg': [('工人', x, 32, x + 16, 64)] if x else []
        for second, x in ((0, None), (1, 16), (3, 64), (5, 112))
    }
    assert any('model-labelled' in note and 'and 3 more' in note for note in index.notes)
    assert any(b'model-labelled by workers' in data for data in contents().values()) == (format != 'yolo')


@pytest.mark.parametrize('format', FORMATS)
def test_a_second_run_adds_only_new_frames_and_changes_no_file(label, format):
    write_image('day1/a.png', frame(16))
    assert label('day1', '--format', format) == 0
    corrected = Path('out', json.loads(Path('out/model-labelled.jsonl').read_text())['labels'])
    corrected.write_bytes(corrected.read_bytes() + b'\n')
    before = contents()
    write_image('day2/A.png', frame(64))
    assert label('.', '--every', 100) == 0
    after = contents()
    assert after.pop('model-labelled.jsonl').startswith(before.pop('model-labelled.jsonl'))
    assert before.items() <= after.items()
    index = read_detection_data(Path('out'))
    assert [record.image.name for record in records(index)] == ['A_2.png', 'a.png', '巷道 1_000000000.jpg']
    assert any(note.endswith('changed since: A_2.png and 1 more.') for note in index.notes)


@pytest.mark.parametrize('format', ['yolo', 'coco', 'labelme'])
def test_a_segmentors_outlines_train_a_segmentor(label, format):
    write_image('a.png', frame(64))
    assert label('a.png', '--format', format, model=BrightThings('segmentation', ('background', 'coal'))) == 0
    index = read_segmentation_data(Path('out'))
    mask = index.legend.read(records(index)[0], index.classes, {})
    assert index.classes == ('background', 'coal')
    assert (mask == BrightThings().segment(frame(64))).mean() > 0.995 and mask[32:64, 64:80].all()


def test_images_that_were_chosen_already_can_all_be_labelled(label):
    for name in 'abc':
        write_image(f'chosen/{name}.png', frame(16))
    assert label('chosen', '--keep-repeats') == 0
    assert sorted(file.name for file in Path('out').glob('?.*')) == [f'{n}.{s}' for n in 'abc' for s in ('png', 'txt')]


def test_a_fusing_model_sees_fused_frames_and_the_tool_gets_real_ones(label):
    seen, model = [], BrightThings(fusion=Fusion.from_setting(dict(method='sum')))
    model.segment = lambda bgr: seen.append(bgr) or np.ones((96, 160), np.uint8)
    assert label('巷道 1.mkv', model=model) == 0
    assert np.abs(read_image('out/巷道 1_000003000.jpg').astype(int) - frame(64)).mean() < 2
    assert len(seen) == 4 and np.abs(seen[2].astype(int) - frame(64)).mean() > 2


def test_stills_are_saved_as_the_model_saw_them_and_a_bad_one_stops_nothing(label, capsys):
    tags = Image.Exif()
    tags[0x0112] = 6
    write_image('in/classes.jpg', frame(64))
    Image.fromarray(frame(16)).save('in/turned.jpg', exif=tags)
    Path('in/bad.jpg').write_bytes(b'nothing')
    assert label('in') == 1
    assert 'bad.jpg' in capsys.readouterr().err
    assert Path('out/classes_2.jpg').read_bytes() == Path('in/classes.jpg').read_bytes()
    assert Image.open('out/turned.png').size == (96, 160)
    assert [record.boxes[0].label for record in records(read_detection_data(Path('out')))] == ['工人'] * 2


@pytest.mark.parametrize(
    ('words', 'cause'),
    [
        (['gone.mp4'], 'no such file'),
        (['out'], 'where the results go'),
        (['.', '--format', 'voc'], 'holds yolo labels'),
        (['.'], "and not for 'lamp'"),
        (['.', '--classes', 'cat'], "no class 'cat'"),
        (['.', '--count', 5001], 'limit of 5,000'),
        (['.', '--model', 'owner/detector'], 'say hf:owner/detector'),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(label, capsys, words, cause):
    label('巷道 1.mkv', '--classes', '工人', '--count', 2)
    before = contents()
    assert label(*words) == 1
    assert cause in capsys.readouterr().err
    assert contents() == before and len(before) == 6


def test_a_folder_of_the_users_own_is_refused(label, capsys):
    Path('out').mkdir()
    Path('out/mine.txt').write_text('0 0.5 0.5 0.1 0.1')
    assert label('巷道 1.mkv') == 1
    assert 'did not write' in capsys.readouterr().err and list(contents()) == ['mine.txt']


def test_a_detector_that_transformers_saved(label, capsys):
    """Its heads are set to see one box of class 2, in the middle, whatever the picture."""
    transformers = pytest.importorskip('transformers')
    sizes = dict(hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8, image_size=[32, 32])
    config = transformers.YolosConfig(**sizes, num_detection_tokens=1, id2label={0: 'N/A', 1: 'cat', 2: 'person'})
    network = transformers.YolosForObjectDetection(config).requires_grad_(False)
    for head in (network.class_labels_classifier, network.bbox_predictor):
        head.layers[-1].weight.zero_()
        head.layers[-1].bias.zero_()
    network.class_labels_classifier.layers[-1].bias[2] = 9
    network.save_pretrained('model')
    transformers.YolosImageProcessor().save_pretrained('model')
    write_image('a.png', frame(16))
    assert label('a.png', '--model', 'hf:./nowhere') == 1
    assert 'cannot be loaded' in capsys.readouterr().err
    assert label('a.png', '--model', 'hf:./model', '--image-size', 64) == 0
    index = read_detection_data(Path('out'))
    assert (index.classes, records(index)[0].boxes) == (('cat', 'person'), (('person', 40, 24, 120, 72, False),))
