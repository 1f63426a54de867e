"""Low-rank adapters (LoRA; Hu et al. 2022): fine-tuning that stores a small update to pretrained weights."""

import torch
from torch import Tensor, nn


class LowRankAdapters(nn.Module):
    """An update of rank `rank` to each linear layer's weight, and a full one to each bias and norm.

    The updates are added to the weights, not applied beside them, so inference costs nothing extra.

    Args:
        model: The pretrained model. Only its parameters' names and shapes are read.
        rank: The rank of each weight update.
    """

    def __init__(self, model: nn.Module, rank: int) -> None:
        super().__init__()
        parameters = {
            name: parameter for name, parameter in model.named_parameters() if not name.startswith("pooler.")
        }
        linear_weights = {id(layer.weight) for layer in model.modules() if isinstance(layer, nn.Linear)}
        self.matrix_names = [name for name, weight in parameters.items() if id(weight) in linear_weights]
        self.vector_names = [name for name, weight in parameters.items() if weight.dim() == 1]
        shapes = [parameters[name].shape for name in self.matrix_names]
        self.down = nn.ParameterList(
            torch.randn(rank, input_size) * input_size**-0.5 for _, input_size in shapes
        )
        self.up = nn.ParameterList(torch.zeros(output_size, rank) for output_size, _ in shapes)
        self.offsets = nn.ParameterList(torch.zeros(parameters[name].shape) for name in self.vector_names)

    def compute_weights(self, model: nn.Module) -> dict[str, Tensor]:
        """Return the adapted parameters of `model`, by name."""
        pretrained = dict(model.named_parameters())
        weights = {
            name: torch.addmm(pretrained[name], up, down)
            for name, up, down in zip(self.matrix_names, self.up, self.down, strict=True)
        }
        for name, offset in zip(self.vector_names, self.offsets, strict=True):
            weights[name] = pretrained[name] + offset
        return weights

    @torch.no_grad()
    def merge_into(self, model: nn.Module) -> None:
        """Overwrite the parameters of `model` with the adapted ones."""
        for name, weight in self.compute_weights(model).items():
            model.get_parameter(name).copy_(weight)
