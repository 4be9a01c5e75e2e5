import mmcv.ops
import onnxruntime
import pytest
import torch

from mine_mm import compat


class Pooler(torch.nn.Module):
    """Has an mmcv operator, which only the tracing exporter can write."""

    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(3, 2, 3)
        self.pool = mmcv.ops.RoIAlign(2, sampling_ratio=2)

    def forward(self, image, rois):
        return self.pool(self.conv(image), rois)


@pytest.mark.parametrize('opset', [11, 13])
def test_mmdeploy_exports_a_graph_that_gives_the_same_result(tmp_path, opset):
    compat.apply_mmdeploy()
    from mmdeploy.apis.onnx import export

    stock_export = torch.onnx.export
    model = Pooler().eval()
    inputs = dict(image=torch.rand(1, 3, 12, 12), rois=torch.tensor([[0, 1.0, 2, 7, 8]]))
    export(
        model, tuple(inputs.values()), str(tmp_path / 'a'), 'onnxruntime', input_names=[*inputs], opset_version=opset
    )
    session = onnxruntime.InferenceSession(tmp_path / 'a.onnx', providers=['CPUExecutionProvider'])
    (output,) = session.run(None, {name: value.numpy() for name, value in inputs.items()})
    torch.testing.assert_close(torch.from_numpy(output), model(**inputs))
    assert torch.onnx.export is stock_export
