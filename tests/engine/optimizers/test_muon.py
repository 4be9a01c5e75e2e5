import pytest
import torch

from mine_mm.engine.optimizers.muon import ConvMuon, orthogonalise


@pytest.mark.parametrize('shape', [(16, 72), (72, 16)])
def test_it_is_near_the_orthogonal_factor_of_the_singular_value_decomposition(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) * torch.logspace(-1, 0, shape[1]) * 1e-4
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalise(matrix[None])[0].float() - left @ right, 2) < 0.35


def test_a_bias_steps_as_in_adamw_and_a_filter_bank_by_a_fifth_of_the_rate():
    torch.manual_seed(0)
    bank, bias, twin = torch.zeros(16, 8, 3, 3), torch.ones(16), torch.ones(16)
    optimisers = (
        ConvMuon([bank, bias], 0.01, weight_decay=0.1),
        torch.optim.AdamW([twin], 0.01, (0.9, 0.99), weight_decay=0.1),
    )
    for _ in range(3):
        before, bank.grad = bank.clone(), torch.randn_like(bank)
        bias.grad = twin.grad = torch.randn(16)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(bias, twin)
    assert (bank - before).square().mean().sqrt() == pytest.approx(0.002, rel=0.25)
