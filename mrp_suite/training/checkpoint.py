"""Checkpoints: the weights, optimizer state, random state and trainer state of a run, in one file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from mrp_suite.errors import ModelError
from mrp_suite.neural.model import Model
from mrp_suite.storage.migrations import migrate_trainer_state, migrate_weight_key
from mrp_suite.storage.tensors import copy_state_dict, read_header, save_tensors
from mrp_suite.training.optimizer import Optimizer

#: Increment this with any change that encodes the same graphs as other examples, and so changes their digest.
ENCODING_VERSION = 2
_STATE_KEY = "trainer_state"


class EpochRecord(msgspec.Struct):
    """One entry of `history` in `metrics.json`."""

    epoch: int
    training_loss: float
    #: The mean over tasks.
    validation_f1: float
    validation_f1_by_task: dict[str, float]
    seconds: float


class TrainerState(msgspec.Struct):
    """The progress of a run, which determines the next batch and the learning rate."""

    #: The digest of the training and dev data.
    data_digest: str
    history: list[EpochRecord] = []
    #: The number of completed batches in the current epoch, and the sum of their losses.
    batch_index: int = 0
    loss_sum: float = 0.0
    step_count: int = 0
    seconds: float = 0.0
    encoding_seconds: float = 0.0
    #: The number of processes; `batch_index` and `step_count` count the batches of one.
    world_size: int = 1
    #: The `ENCODING_VERSION` with which `data_digest` was computed.
    encoding_version: int = 1
    #: Epoch 0: the scores of the weights from `initialize_from`.
    initial_record: EpochRecord | None = None

    @property
    def ranked_records(self) -> list[EpochRecord]:
        """All epochs, in descending order of dev score, and ties in order of time."""
        records = [self.initial_record, *self.history] if self.initial_record else self.history
        return sorted(records, key=lambda record: -record.validation_f1)

    @property
    def best_record(self) -> EpochRecord:
        """The earliest epoch with the highest dev score."""
        return self.ranked_records[0]

    def get_best_epochs(self, count: int) -> list[int]:
        """Return the numbers of the `count` epochs with the highest dev scores, best first."""
        return [record.epoch for record in self.ranked_records[:count]]


def save_checkpoint(path: Path, model: Model, optimizer: Optimizer, state: TrainerState) -> None:
    """Write a checkpoint atomically."""
    rng_states = {"cpu": torch.get_rng_state()}
    if model.device.type == "cuda":
        rng_states["cuda"] = torch.cuda.get_rng_state(model.device)
    groups = {
        "model": copy_state_dict(model),
        "optimizer": optimizer.get_state_tensors(),
        "random": rng_states,
    }
    tensors = {
        f"{prefix}/{name}": tensor for prefix, group in groups.items() for name, tensor in group.items()
    }
    save_tensors(tensors, path, {_STATE_KEY: msgspec.json.encode(state).decode()})


class Checkpoint(NamedTuple):
    """The contents of a checkpoint file. `weights` has the keys of its `format_version`."""

    format_version: int
    state: TrainerState
    weights: dict[str, Tensor]
    optimizer_tensors: dict[str, Tensor]
    rng_states: dict[str, Tensor]

    def restore(self, model: Model, optimizer: Optimizer) -> TrainerState:
        """Load the tensors into `model`, `optimizer` and the global generators, and return `state`."""
        # Maps each current key to the stored one.
        stored_names = {
            migrate_weight_key(name, model) if self.format_version == 1 else name: name
            for name in self.weights
        }
        model.load_state_dict({name: self.weights[stored_name] for name, stored_name in stored_names.items()})
        optimizer.load_state_tensors(self.optimizer_tensors, stored_names)
        torch.set_rng_state(self.rng_states["cpu"])
        if model.device.type == "cuda" and "cuda" in self.rng_states:
            torch.cuda.set_rng_state(self.rng_states["cuda"], model.device)
        return self.state


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"the checkpoint {path} is damaged ({error}); restart with --force") from error


def read_trainer_state(path: Path) -> TrainerState:
    """Read a checkpoint's trainer state, without loading its tensors.

    Raises:
        ModelError: The checkpoint is corrupt or too new.
    """
    with _translate_read_errors(path):
        format_version, metadata = read_header(path)
        if format_version == 1:
            return msgspec.convert(
                migrate_trainer_state(msgspec.json.decode(metadata["position"])), TrainerState
            )
        return msgspec.json.decode(metadata[_STATE_KEY], type=TrainerState)


def read_checkpoint(path: Path, initial_state: TrainerState) -> Checkpoint | None:
    """Read the checkpoint at `path`, or return None if there is none.

    Args:
        path: The checkpoint file.
        initial_state: The state of the run without a checkpoint. Its data digest replaces the checkpoint's,
            which `StoredRun.check_data` has accepted.

    Raises:
        ModelError: The checkpoint is corrupt, too new, or has another world size.
    """
    if not path.exists():
        return None
    state = read_trainer_state(path)
    if state.world_size != initial_state.world_size:
        raise ModelError(
            f"the checkpoint was written by {state.world_size} process(es), not {initial_state.world_size}; "
            f"recover with {state.world_size}, or restart with --force"
        )
    state.data_digest, state.encoding_version = initial_state.data_digest, initial_state.encoding_version
    groups: dict[str, dict[str, Tensor]] = {"model": {}, "optimizer": {}, "random": {}}
    with _translate_read_errors(path):
        for key, tensor in load_file(path).items():
            prefix, name = key.split("/", 1)
            groups[prefix][name] = tensor.clone()
    version = read_header(path).format_version
    return Checkpoint(version, state, groups["model"], groups["optimizer"], groups["random"])
