import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.detection import read_detection_data
from mine_mm.data.pairs import read_image_data
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

SMOKE = [('smoke', 10, 10, 40, 30)]


def film(folder, place, stems, labelled=None):
    """Frames of one scene, which are not copies. All are labelled, unless some are named."""
    for stem in stems:
        file = folder.image(f'{place}/{stem}.png', like=place)
        file.write_bytes(file.read_bytes() + str(stem).encode())
        if labelled is None or stem in labelled:
            folder.write(f'{place}/{stem}.xml', folder.voc(SMOKE))


def read(folder, **options):
    return read_detection_data(folder.root, **{'sequences': True, **options})


def windows(index, fusion=None):
    return {
        record.image.stem: ' '.join(frame.stem for frame in index.sequences.window(record.image, fusion or Fusion()))
        for records in index.splits.values()
        for record in records
    }


def test_frames_are_in_natural_order_and_a_jump_is_a_gap(folder):
    film(folder, 'a', [8, 9, 10, 11, 20, 21])
    found = windows(read(folder))
    assert (found['8'], found['10'], found['20']) == ('8 8 8 9 10', '8 9 10 11 11', '20 20 20 21 21')


@pytest.mark.parametrize(
    'stems',
    [
        ['frame (9)', 'frame (10)', 'frame (11)'],
        ['巷道2_0090_raw', '巷道2_0100_raw', '巷道2_0110_raw'],
        ['2024-05-01_12-59-58', '2024-05-01_12-59-59', '2024-05-01_13-00-00'],
        ['img_9_jpg.rf.f9ffb2', 'img_10_jpg.rf.0cdb01', 'img_11_jpg.rf.49837a'],
    ],
)
def test_names_as_people_give_them(folder, stems):
    film(folder, 'a', stems)
    assert windows(read(folder))[stems[1]] == ' '.join(stems[i] for i in (0, 0, 1, 2, 2))


def test_two_recordings_in_one_folder_are_not_joined(folder):
    film(folder, 'a', ['cam1_1', 'cam1_2', 'cam2_3', 'cam2_4'])
    assert windows(read(folder))['cam1_2'] == 'cam1_1 cam1_1 cam1_2 cam1_2 cam1_2'


@pytest.mark.parametrize(
    'text',
    [
        'file;seconds\n1358.png;0,5\n1359.png;60,5\n1400.png;120,5\n1401.png;600\n',
        'seconds\tfile\n0\t1358.png\n60\t1359.png\n120\t1400.png\n600\t1401.png\n',
        'file,seconds\n1358.png,0\n1359.png,60\n1400.png,120\n1401.png,600\n',
        '\ufeffFile, Seconds\r\n"1400.png",120.0\r\n\r\nC:\\a\\1358.JPG, 0\r\n1359,60\r\n1401.png,6e2,\r\n,\r\n',
    ],
)
def test_times_outrank_names(folder, text):
    film(folder, 'a', [1358, 1359, 1400, 1401])
    folder.write('a/frames.csv', text)
    index = read(folder)
    assert (windows(index)['1359'], index.problems) == ('1358 1358 1359 1400 1400', [])
    assert windows(index, Fusion(seconds=120))['1358'] == '1358 1358 1358 1400 1400'
    assert index.sequences.interval(index.sequences.places) == 60


@pytest.mark.parametrize(
    ('text', 'place', 'words'),
    [
        ('1.png,0\n', ('frames.csv', 1), 'file,seconds'),
        ('file,seconds\n1.png,0\n2.png,0,5\n', ('frames.csv', 3), 'its seconds'),
        ('file,seconds\n1.png,nan\n', ('frames.csv', 2), 'its seconds'),
        ('file,seconds\n1.png,0\n1.png,1\n', ('frames.csv', 3), 'second time'),
        ('file,seconds\n1.png,0\n2.png,1\n', ('3.png', None), 'is not in'),
    ],
)
def test_broken_times_are_named(folder, text, place, words):
    film(folder, 'a', [1, 2, 3])
    folder.write('a/frames.csv', text)
    index = read(folder)
    assert words in folder.problems(index)[place]
    assert '3' not in windows(index)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.lists(st.sets(st.integers(0, 14), max_size=3), min_size=1, max_size=3),
    st.sampled_from([5, 7]),
    st.integers(1, 2),
)
def test_no_window_crosses_a_sequence_or_a_gap(new_folder, holes, count, spacing):
    folder = new_folder()
    for place, missing in enumerate(holes):
        film(folder, f'take {place}', [number for number in range(15) if number not in missing])
    index = read(folder)
    for record in (record for records in index.splits.values() for record in records):
        missing, own = holes[int(record.image.parent.name[-1])] | {-1, 15}, int(record.image.stem)
        first, last = max(n for n in missing if n < own) + 1, min(n for n in missing if n > own) - 1
        wanted = [min(max(own + spacing * step, first), last) for step in range(-(count // 2), count // 2 + 1)]
        found = index.sequences.window(record.image, Fusion(num_frames=count, spacing=spacing))
        assert found == [record.image.with_stem(str(number)) for number in wanted]


def test_which_unlabelled_frames_are_negatives(folder):
    film(folder, 'fire', ['f1', 'f2', 'f3', 'f4'], labelled=['f2'])
    film(folder, 'clear', ['c1', 'c2'], labelled=[])
    index = read(folder)
    assert set(windows(index)) == {'f2', 'c1', 'c2'}
    assert index.frame_counts == dict(sequences=2, negatives=2, context=3)
    assert windows(index)['f2'] == 'f1 f1 f2 f3 f4'
    folder.write('train.txt', 'fire/f1.png\nfire/f2.png\nclear/c1.png\n')
    assert set(windows(read(folder))) == {'f1', 'f2', 'c1'}


def test_times_make_a_folder_frames_for_any_model(folder):
    film(folder, 'a', [1, 2, 3], labelled=[1, 2])
    assert sum(map(len, read(folder, sequences=False).splits.values())) == 3
    folder.write('a/frames.csv', 'file,seconds\n1.png,0\n2.png,1\n3.png,2\n')
    assert folder.names(read(folder, sequences=False)) == {'train': ['1'], 'val': ['2']}
    assert folder.names(read_image_data(folder.root)) == {'train': ['1'], 'val': ['2']}


@pytest.mark.parametrize('seed', range(4))
def test_a_made_split_goes_by_sequence_and_has_both_kinds(folder, seed):
    for number in range(3):
        film(folder, f'fire{number}', range(3 + 9 * (number == 0)))
        film(folder, f'clear{number}', range(3), labelled=[])
    places = {
        split: {r.image.parent.name for r in records} for split, records in read(folder, seed=seed).splits.items()
    }
    assert not places['train'] & places['val']
    assert 'fire0' in places['train']
    assert {name[:-1] for name in places['train']} == {name[:-1] for name in places['val']} == {'fire', 'clear'}


def test_one_sequence_is_cut_in_time(folder):
    film(folder, 'a', range(10))
    index = read(folder)
    assert folder.names(index)['val'] == ['8', '9']
    assert any('flatters' in note for note in index.notes)


def test_a_broken_neighbour_is_a_problem_and_a_gap(folder):
    film(folder, 'a', range(1, 7), labelled=[2, 5])
    folder.write('a/3.png', b'')
    index = read(folder)
    assert list(folder.problems(index)) == [('3.png', None)]
    assert windows(index) == {'2': '1 1 2 2 2', '5': '4 4 5 6 6'}


def test_mixed_sizes_are_named(folder):
    film(folder, 'a', [1, 2, 3])
    folder.image('a/4.png', size=(60, 40))
    index = read(folder)
    assert 'is 60x40, and the frame before it, 3.png, is 100x50' in folder.problems(index)['4.png', None]
    assert not index.splits


@pytest.mark.parametrize(('stems', 'cause'), [('1234', 'different scenes'), ('abcd', 'no neighbour')])
def test_unrelated_stills_are_named(folder, stems, cause):
    for stem in stems:
        folder.image(f'a/{stem}.png')
        folder.write(f'a/{stem}.xml', folder.voc(SMOKE))
    message = folder.problems(read(folder))['a', None]
    assert 'unrelated stills' in message and cause in message
    assert not read(folder, sequences=False).problems
    folder.write('fusion.json', {'method': 'sum', 'num_frames': 7})
    index = read(folder)
    assert (index.problems, index.sequences.fused) == ([], Fusion(num_frames=7))


def test_fused_and_raw_frames_do_not_mix(folder):
    film(folder, 'a', [1, 2])
    film(folder, 'b', [1, 2])
    folder.write('a/fusion.json', {'method': 'sum'})
    with pytest.raises(UserError, match='not fused in the same way'):
        read(folder)


def test_the_public_sequences(shared_data):
    root = shared_data / 'smoke-sequences'
    index = read_detection_data(root, sequences=True)
    assert (index.problems, index.frame_counts) == ([], dict(sequences=14, negatives=193, context=58))
    rows = [line.split('\t') for line in (root / 'frames.tsv').read_text(encoding='utf-8').splitlines()[1:]]
    full = {row[1] for row in rows if row[4] == '1' and row[3] != 'unlabelled'}
    assert {stem for stem, window in windows(index).items() if len(set(window.split())) == 5} == full
