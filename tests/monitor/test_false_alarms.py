"""What "false alarm" keeps, as training reads it."""

import shutil

import numpy as np
import pytest

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image
from mine_mm.data.joined import join_indexes
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion
from mine_mm.monitor.page.false_alarms import keep, withdraw
from mine_mm.runtime.description import Description


def first_alarm(run):
    run.finished()
    return run.file.parent, next(event for event in run.events if event.get('clean'))


def bare_head(frame, _):
    frame[20:40, 20:40, 1] = 255
    return frame


def test_a_frame_with_nothing_left_in_it_trains_beside_other_data(watch, film, stand_ins, scenes):
    stand_ins['colours'].description = Description('detection', ('worker', 'head'), 0.5)
    out, event = first_alarm(watch(source=film(3, bare_head)))
    joined = join_indexes([read_detection_data(each) for each in (scenes, keep(out, event))], [1, 1], None)
    assert (joined.splits['train'][-1].image.name, joined.problems) == (event['clean'].partition('/')[2], [])
    assert [box for box in joined.splits['train'][-1].boxes if not box.crowd] == []


def test_false_smoke_is_a_sequence_that_a_fusing_model_takes(watch, film, sequences):
    def flickering(frame, t):
        frame[30:60, 10:50] += np.uint8(100 * (round(10 * t) % 2))
        return frame

    out, event = first_alarm(watch(source=film(4, flickering), models='motion'))
    (sequence,) = keep(out, event).glob('*/')
    rows = [row.split(',') for row in (sequence / 'frames.csv').read_text().split()[1:]]
    assert [float(seconds) for _, seconds in rows] == [0, 0.3, 0.6, 0.9, 1.2]
    assert [read_image(sequence / name)[45, 30, 0] > 50 for name, _ in rows] in ([0, 1, 0, 1, 0], [1, 0, 1, 0, 1])
    (labels,) = sequence.glob('*.txt')
    assert (labels.stem + '.jpg', labels.read_text()) == (rows[2][0], '')
    data = shutil.copytree(sequences, out / 'my-data')
    copy = shutil.copytree(sequence, data / 'train/false')
    index = read_detection_data(data, sequences=True)
    (record,) = (record for record in index.splits['train'] if record.image.parent == copy)
    window = index.sequences.window(record.image, Fusion(seconds=0.3))
    assert ([frame.name for frame in window], record.boxes, index.problems) == ([name for name, _ in rows], (), [])
    (drawn := labels.with_suffix('.json')).write_text('{"shapes": []}')
    with pytest.raises(UserError, match='corrected since'):
        withdraw(out, event)
    drawn.unlink()
    withdraw(out, event)
    assert not sequence.exists()


def test_corrected_labels_outlast_a_withdrawal_and_a_deleted_picture_is_named(watch, film):
    out, event = first_alarm(watch(source=film(3, bare_head)))
    (labels,) = keep(out, event).glob('*clean.txt')
    labels.with_suffix('.xml').write_text('<annotation/>')
    with pytest.raises(UserError, match=r'xml has been corrected'):
        withdraw(out, event)
    labels.with_suffix('.xml').unlink()
    labels.write_text('0 0.5 0.5 0.2 0.2\n')
    with pytest.raises(UserError, match='corrected since'):
        withdraw(out, event)
    keep(out, event)
    assert labels.read_text() == '0 0.5 0.5 0.2 0.2\n'
    (out / event['clean']).unlink()
    with pytest.raises(UserError, match='quota'):
        keep(out, event)
