"""Optional TensorBoard logs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

lazy from torch.utils.tensorboard import SummaryWriter

from mrp_suite.errors import ConfigError


class ScalarLogger(Protocol):
    """Records named values at a training step."""

    def __call__(self, scalars: Mapping[str, float], step: int) -> None: ...


def discard_scalars(scalars: Mapping[str, float], step: int) -> None:
    """The `ScalarLogger` of a run without logs."""


def check_tensorboard_installed() -> None:
    """Raise `ConfigError` if the `tensorboard` package is missing."""
    if find_spec("tensorboard") is None:
        raise ConfigError("trainer.tensorboard needs the package tensorboard: pip install tensorboard")


@contextmanager
def open_tensorboard_log(directory: Path, completed_step_count: int) -> Iterator[ScalarLogger]:
    """Log to `directory`, discarding what an interrupted run logged after `completed_step_count` steps."""
    with SummaryWriter(str(directory), purge_step=completed_step_count + 1, flush_secs=10) as writer:

        def log_scalars(scalars: Mapping[str, float], step: int) -> None:
            for name, value in scalars.items():
                writer.add_scalar(name, value, step)

        yield log_scalars
