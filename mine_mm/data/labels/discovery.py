"""Which format a folder's labels are in."""

from collections.abc import Collection
from pathlib import Path

from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.coco import CocoFile, is_coco, load_json, match_coco, parse_coco
from mine_mm.data.labels.labelme import read_labelme
from mine_mm.data.labels.model_labelled import note_uncorrected
from mine_mm.data.labels.voc import is_voc_file, read_voc
from mine_mm.data.labels.yolo import is_yolo_file, read_yolo
from mine_mm.data.labels.yolo_settings import read_settings
from mine_mm.data.listing import Listing, existing, list_folder
from mine_mm.data.lookup import ImageFinder, stem_of
from mine_mm.data.naming import LABEL_WORDS, words
from mine_mm.data.records import BadFile, Progress
from mine_mm.errors import UserError

_OTHER_COCO_TASKS = ('captions_', 'person_keypoints_', 'panoptic_', 'stuff_')


def open_data(path: Path, progress: Progress, *, outlines: bool = False) -> tuple[Listing, LabelSet | None]:
    """List a folder, or the one that a `data.yaml` or COCO file belongs to, and read its labels if it has any.

    With `outlines`, polygons and COCO's masks are kept beside their boxes.
    """
    path = existing(path)
    suffix = '' if path.is_dir() else path.suffix.lower()
    if path.is_file() and suffix not in ('.json', '.yaml', '.yml'):
        raise UserError(f'{path} is not a data set. Give its folder, its data.yaml or its COCO .json file.')
    if suffix == '.json':
        return _open_coco_file(path, outlines)
    listing = list_folder(path.parent if suffix else path)
    return listing, read_labels(listing, path if suffix else None, progress, outlines)


def _open_coco_file(file: Path, outlines: bool) -> tuple[Listing, LabelSet]:
    document = load_json(file, outlines=outlines)
    if not is_coco(document):
        raise UserError(f'{file} has no COCO "images" and "categories". For LabelMe labels, give their folder.')
    in_own_folder = LABEL_WORDS.issuperset(words(file.parent.name) or [''])
    listing = list_folder(file.parent.parent if in_own_folder else file.parent)
    note_uncorrected(listing)
    coco = parse_coco(file, document, listing.root)
    return listing, match_coco([coco], listing, ImageFinder(listing.root, listing.images))


def read_labels(listing: Listing, yaml_file: Path | None, progress: Progress, outlines: bool) -> LabelSet | None:
    """With a `data.yaml`, YOLO; otherwise the format that labels the most images."""
    settings = read_settings(listing, yaml_file)
    note_uncorrected(listing)
    stems = {stem_of(image.name) for image in listing.images}
    coco, labelme = _sort_json(listing, stems, outlines)
    files = {
        'voc': [file for file in listing.files['xml'] if stem_of(file.stem) in stems or is_voc_file(file)],
        'labelme': labelme,
        'yolo': [file for file in listing.files['txt'] if is_yolo_file(file, stems)],
    }
    counts = {'coco': sum(len(file.images) for file in coco)} | {name: len(files[name]) for name in files}
    chosen = 'yolo' if settings and files['yolo'] else max(counts, key=counts.__getitem__)
    if not counts[chosen]:
        return None
    if chosen == 'coco':
        labels = match_coco(coco, listing, ImageFinder(listing.root, listing.images))
    elif chosen == 'yolo':
        labels = read_yolo(files[chosen], listing, settings, progress, outlines)
    elif chosen == 'voc':
        labels = read_voc(files[chosen], listing, progress, outlines)
    else:
        labels = read_labelme(files[chosen], listing, progress)
    if others := [name for name, count in counts.items() if count and name != chosen]:
        listing.report.notes.append(f'The {chosen} labels are read, and the {" and ".join(others)} labels are not.')
        unread = {stem_of(file.stem): file for name in others for file in files.get(name, [])}
        if chosen != 'coco':
            unread |= {stem_of(each.stated_name or ''): each.file for file in coco for each in file.images}
        _flag_other_formats(labels, unread, listing)
    return labels


def _sort_json(listing: Listing, stems: Collection[str], outlines: bool) -> tuple[list[CocoFile], list[Path]]:
    """The COCO files, parsed, and the paths of the LabelMe files."""
    coco, labelme = [], []
    for file in listing.files['json']:
        if stem_of(file.stem) in stems:
            labelme.append(file)
        elif not file.name.startswith(_OTHER_COCO_TASKS):
            try:
                document = load_json(file, outlines=outlines)
                if is_coco(document):
                    coco.append(parse_coco(file, document, listing.root))
                elif isinstance(document, dict) and 'shapes' in document:
                    labelme.append(file)
                elif isinstance(document, dict) and 'annotations' in document:
                    raise BadFile(file, None, 'has "annotations" without "images" and "categories". Export it as COCO.')
            except BadFile as error:
                listing.report.problems.append(error.problem)
    return coco, labelme


def _flag_other_formats(labels: LabelSet, unread: dict[str, Path], listing: Listing) -> None:
    """An image labelled only in a format that is not read must not pass for one without objects."""
    folders = {image.parent for image in labels.by_image}
    for image in listing.images:
        if image not in labels.by_image and image.parent in folders and (file := unread.get(stem_of(image.name))):
            labels.by_image[image] = ImageLabels(file)
            message = f'labels {image.name}, but the other labels are {labels.format}. Save it in that format.'
            labels.by_image[image].complain(None, message)
