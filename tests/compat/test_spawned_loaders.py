from torch.utils.data import DataLoader

from mine_mm import compat


def test_a_spawned_worker_opens_a_stock_data_set_with_a_transform_of_mmagics(coco_of, scenes):
    compat.apply_mmagic()
    from mmagic.datasets.transforms import CopyValues
    from mmdet.datasets import CocoDataset

    setting = coco_of(scenes / 'images/val', 2) | dict(metainfo=dict(classes=('cart', 'door')))
    del setting['type']
    images = CocoDataset(**setting, pipeline=[CopyValues(src_keys=['img_id'], dst_keys=['copied'])])
    loader = DataLoader(images, collate_fn=list, num_workers=1, multiprocessing_context='spawn')
    assert [sample['copied'] for (sample,) in loader] == [0, 1]
