"""Add model-labelled people to the training images of `hard-hats`, whose own labels have only heads and helmets.

DETR's sure boxes are taught, and its doubtful ones are left as regions to ignore. It needs the `label` extra.
"""

import argparse
import itertools
import json
from pathlib import Path

import torch
from torchvision.io import ImageReadMode, decode_image
from torchvision.ops import box_convert, nms
from transformers import AutoImageProcessor, AutoModelForObjectDetection

SURE, DOUBTFUL = 0.9, 0.2
PERSON = 0


@torch.inference_mode()
def add_people(folder: Path, detector: str) -> None:
    device = 'cuda' if torch.cuda.is_available() else 'cpu'
    processor = AutoImageProcessor.from_pretrained(detector, size=dict(shortest_edge=576, longest_edge=864))
    model = AutoModelForObjectDetection.from_pretrained(detector, dtype=torch.float32).to(device).eval()
    train, val = (json.loads((folder / f'{split}.json').read_bytes()) for split in ('train', 'val'))
    boxes = train['annotations']
    for batch in itertools.batched(
        sorted(train['images'], key=lambda each: each['width'] / each['height']), 32, strict=False
    ):
        pixels = [decode_image(folder / each['file_name'], ImageReadMode.RGB).to(device) for each in batch]
        outputs = model(**processor(pixels, return_tensors='pt').to(device))
        sizes = [(each['height'], each['width']) for each in batch]
        for image, found in zip(batch, processor.post_process_object_detection(outputs, DOUBTFUL, sizes), strict=True):
            is_person = found['labels'] == model.config.label2id['person']
            corners, scores = found['boxes'][is_person].cpu(), found['scores'][is_person].cpu()
            corners = corners.clamp(min=0).minimum(torch.tensor([image['width'], image['height']] * 2))
            for kept in nms(corners, scores, 0.7):
                facts = dict(bbox=box_convert(corners[kept], 'xyxy', 'xywh').tolist(), iscrowd=int(scores[kept] < SURE))
                boxes.append(dict(id=len(boxes), image_id=image['id'], category_id=PERSON, **facts))
    for image in val['images']:  # people are not scored against a model's labels
        facts = dict(bbox=[0, 0, image['width'], image['height']], iscrowd=1)
        val['annotations'].append(dict(id=len(val['annotations']), image_id=image['id'], category_id=PERSON, **facts))
    for split, document in dict(train=train, val=val).items():
        document['categories'].insert(0, dict(id=PERSON, name='person'))
        (folder / f'{split}.json').write_text(json.dumps(document))


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path)
    parser.add_argument('--detector', default='facebook/detr-resnet-50')
    add_people(**vars(parser.parse_args()))
