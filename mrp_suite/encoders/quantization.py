"""Dynamic int8 quantization of a frozen model's linear layers, on PyTorch's oneDNN kernels."""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

# Without VNNI, a CPU accumulates two products in 16 bits; 7-bit weights prevent an overflow.
_MAX_QUANTIZED_WEIGHT = 63
_MAX_QUANTIZED_INPUT = 255
_EPSILON = 1e-8
# The kernel supports only a per-tensor scale and zero point, so per-row ones are applied outside it.
_IDENTITY_QUANTIZATION = (1.0, 0)
# The output dtype, and no fused activation.
_OUTPUT_OPTIONS: tuple[object, ...] = (torch.float32, "none", [], "")


def supports_int8(device: torch.device) -> bool:
    """Return whether `device` has the kernels that `Int8Linear` needs."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


class Int8Linear(nn.Module):
    """A linear layer with per-row input quantization, so that no sentence's output depends on its batch.

    Pretrained encoders have outlier dimensions that would take all the precision. Each input dimension is
    therefore centered, and part of its range is moved into the weights (SmoothQuant, Xiao et al. 2023).

    Args:
        layer: The layer to quantize.
        calibration_inputs: Sample inputs of `layer`, (..., in_features).
    """

    def __init__(self, layer: nn.Linear, calibration_inputs: Tensor) -> None:
        super().__init__()
        std, mean = torch.std_mean(calibration_inputs.flatten(0, -2), 0)
        # A dimension that is constant in the sample may vary in real text. After a ReLU, as in T5, most
        # are constant, and the median is too small to bound their scales.
        median_std, mean_std = std.median(), std.mean()
        std += (median_std if median_std > mean_std / 4 else mean_std) + _EPSILON
        self.input_scale = ((layer.weight.square().mean(0).sqrt() + _EPSILON) / std).sqrt()
        self.input_shift = -mean * self.input_scale
        weight = layer.weight / self.input_scale
        self.weight_scales = weight.abs().amax(1).clamp(min=_EPSILON) / _MAX_QUANTIZED_WEIGHT
        quantized_weight = weight.div_(self.weight_scales[:, None]).round_()
        self.packed_weight = torch.ops.onednn.qlinear_prepack(quantized_weight.to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        # Multiplied by a row's minimum, this restores the offset that quantization subtracts.
        self.weight_sums = quantized_weight.sum(1) * self.weight_scales
        self.bias = layer.forward(mean)
        # T5 reads `weight.dtype` to choose the dtype of this layer's input.
        self.weight = layer.weight.new_empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., in_features) to (..., out_features), in float32."""
        rows = torch.addcmul(self.input_shift, inputs.flatten(0, -2), self.input_scale)
        row_min = rows.amin(1, keepdim=True)
        row_scale = (rows.amax(1, keepdim=True) - row_min).clamp(min=_EPSILON) / _MAX_QUANTIZED_INPUT
        quantized = torch.addcmul(0.5 - row_min / row_scale, rows, 1 / row_scale, out=rows).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            quantized,
            *_IDENTITY_QUANTIZATION,
            self.packed_weight,
            self.weight_scales,
            self.zero_points,
            None,
            *_IDENTITY_QUANTIZATION,
            *_OUTPUT_OPTIONS,
        )
        # Elementwise, because a float32 matrix product rounds differently for fewer than four rows.
        torch.addcmul(self.bias, outputs, row_scale, out=outputs).addcmul_(row_min, self.weight_sums)
        return outputs.view(*inputs.shape[:-1], -1)


@torch.no_grad()
def quantize_linear_layers(model: nn.Module, run_calibration: Callable[[], object]) -> None:
    """Replace the linear layers of `model` by `Int8Linear`, in place.

    Args:
        model: A frozen model.
        run_calibration: Calls `model` once on sample inputs. Layers that it does not reach are kept.
    """
    # ALBERT and DeBERTa call one layer several times, on inputs with different ranges.
    layer_inputs: dict[nn.Module, list[Tensor]] = defaultdict(list)
    hooks = [
        layer.register_forward_pre_hook(
            lambda layer, inputs: layer_inputs[layer].append(inputs[0].flatten(0, -2).clone())
        )
        for layer in model.modules()
        if type(layer) is nn.Linear  # a subclass may override `forward`
    ]
    run_calibration()
    for hook in hooks:
        hook.remove()
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and layer in layer_inputs:
            model.set_submodule(name, Int8Linear(layer, torch.cat(layer_inputs.pop(layer))))
