"""Device and precision selection."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from mrp_suite.config.schema import Precision
from mrp_suite.errors import ModelError, UsageError


def choose_device(name: str | None = None) -> torch.device:
    """Return the device `name`; for None or `auto`, a CUDA GPU if one is available, else the CPU.

    Raises:
        UsageError: The device is unknown or unavailable.
    """
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from error


def choose_dtype(precision: Precision, device: torch.device) -> torch.dtype:
    """Return the dtype for `precision`. `auto` is bfloat16 only with hardware support: emulation is slow."""
    if precision != "auto":
        return torch.bfloat16 if precision == "bfloat16" else torch.float32
    if device.type == "cuda":
        supports_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        supports_bfloat16 = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if supports_bfloat16 else torch.float32


def autocast(precision: Precision, device: torch.device) -> torch.autocast:
    """Return a mixed-precision context, which is disabled unless `precision` resolves to bfloat16."""
    enabled = choose_dtype(precision, device) is torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


@contextmanager
def translate_oom_error(advice: str) -> Iterator[None]:
    """Re-raise `torch.OutOfMemoryError` as a `ModelError` whose message ends with `advice`."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise ModelError(f"the device is out of memory; {advice}") from error
