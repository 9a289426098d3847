"""What torch-mlir exports from PyTorch loads as it is."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_mlir import fx

import plait

MODELS = {
    "convolutions": (
        lambda: nn.Sequential(
            *(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.GELU(), nn.MaxPool2d(2), nn.Flatten()),
            *(nn.LayerNorm(36), nn.Linear(36, 5), nn.Softmax(-1)),
        ),
        lambda batch: torch.randn(batch, 3, 8, 8),
    ),
    "embeddings": (
        lambda: nn.Sequential(nn.Embedding(20, 8), nn.Linear(8, 6), nn.SiLU(), nn.LogSoftmax(-1)),
        lambda batch: torch.randint(20, (batch, 7)),
    ),
    "attention": (
        lambda: nn.TransformerEncoderLayer(8, 2, 16, batch_first=True),
        lambda batch: torch.randn(batch, 5, 8),
    ),
}


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_an_export_gives_what_pytorch_does(name, is_dynamic):
    torch.manual_seed(0)
    make_model, make_input = MODELS[name]
    model = make_model().eval()
    shapes = ({0: torch.export.Dim("batch", min=2)},) if is_dynamic else None
    module = fx.export_and_import(model, make_input(2), output_type="stablehlo", dynamic_shapes=shapes)
    x = make_input(5 if is_dynamic else 2)
    for has_locations in (False, True):
        program = plait.load(module.operation.get_asm(enable_debug_info=has_locations))
        np.testing.assert_allclose(program(x.numpy()), model(x).detach().numpy(), rtol=1e-5, atol=1e-6)
