"""The training loop, the same for every parser."""

import logging
import time
from contextlib import ExitStack
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from mrp_suite.config.schema import Config
from mrp_suite.inference.engine import InferenceEngine
from mrp_suite.neural.model import Model
from mrp_suite.runtime.distributed import SINGLE_PROCESS, DistributedContext
from mrp_suite.storage.archive import WEIGHTS_FILE, pack_archive, save_description
from mrp_suite.storage.run_directory import (
    CHECKPOINT_FILE,
    TENSORBOARD_DIRECTORY,
    get_epoch_path,
    remove_epoch_files,
)
from mrp_suite.storage.tensors import save_weights
from mrp_suite.training.averaging import average_epoch_weights
from mrp_suite.training.checkpoint import (
    ENCODING_VERSION,
    EpochRecord,
    TrainerState,
    read_checkpoint,
    save_checkpoint,
)
from mrp_suite.training.gradients import GradientComputer
from mrp_suite.training.metrics import write_metrics
from mrp_suite.training.optimizer import Optimizer
from mrp_suite.training.sampling import build_epoch_batches
from mrp_suite.training.task_data import TaskData
from mrp_suite.training.tensorboard import ScalarLogger, discard_scalars, open_tensorboard_log
from mrp_suite.utils.progress import show_progress

logger = logging.getLogger(__name__)


class Trainer:
    """Trains a model, resuming from the checkpoint in `directory` if there is one.

    All ranks take the same steps. Only the main process runs validation and accesses `directory`.

    Args:
        config: The resolved config.
        model: The initial model.
        optimizer: The optimizer of `model`.
        task_data: The data of each task.
        data_digest: The digest of `task_data`, which checkpoints record.
        directory: The initialized run directory.
        start_time: The run's start by `time.monotonic`, so that reported times include the preparation.
        distributed: The context of data-parallel training.
    """

    def __init__(
        self,
        config: Config,
        model: Model,
        optimizer: Optimizer,
        task_data: dict[str, TaskData],
        data_digest: str,
        directory: Path,
        start_time: float,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        self.config, self.model, self.task_data, self.directory = config, model, task_data, directory
        self.optimizer, self.distributed = optimizer, distributed
        self.gradient_computer = GradientComputer(config, model, task_data, distributed)
        self.engine = InferenceEngine(model, beam=1)
        self.log_scalars: ScalarLogger = discard_scalars
        metrics = dict.fromkeys(map(config.trainer.get_validation_metric, task_data))
        self.metric_label = "/".join("MRP" if metric == "mrp" else metric for metric in metrics)
        self.state = TrainerState(
            data_digest, world_size=distributed.world_size, encoding_version=ENCODING_VERSION
        )
        checkpoint = distributed.broadcast_result(
            lambda: read_checkpoint(directory / CHECKPOINT_FILE, self.state)
        )
        if distributed.is_main_process:
            # Before restoring the random state: loading an encoder randomly initializes its missing weights.
            save_description(model, directory)
        if checkpoint:
            self.state = checkpoint.restore(model, optimizer)
            self._log_on_main_process(
                f"Resuming after {len(self.state.history)} epochs and {self.state.batch_index} batches."
            )
        self.start_time = start_time - self.state.seconds
        self.last_checkpoint_time = time.monotonic()

    def run(self) -> dict[str, Any]:
        """Train to completion and pack the model. Return the metrics on the main process, else `{}`."""
        is_main_process = self.distributed.is_main_process
        with ExitStack() as stack:
            if is_main_process and self.config.trainer.tensorboard:
                log = open_tensorboard_log(self.directory / TENSORBOARD_DIRECTORY, self.state.step_count)
                self.log_scalars = stack.enter_context(log)
            if self.config.initialize_from and not self.state.step_count:
                self.state = self.distributed.broadcast_result(self._score_initial_weights)
            if is_main_process and not self.state.step_count and not self.model.encoder.trainable:
                # Saves the random state, which would differ after a restart that finds the vectors cached.
                self._save_checkpoint()
            while not self._should_stop():
                self._train_epoch(len(self.state.history) + 1)
        if not is_main_process:
            return {}
        averaging_metrics = self._try_checkpoint_averaging()
        pack_archive(self.directory, self.config.trainer.compact_archive)
        return self._write_metrics(**averaging_metrics)

    def _score_initial_weights(self) -> TrainerState:
        """Record the initial weights as epoch 0, so that training never saves a worse model as the best."""
        f1_by_task = self._run_validation()
        record = EpochRecord(0, 0.0, fmean(f1_by_task.values()), f1_by_task, self._get_elapsed_seconds())
        self.state.initial_record = record
        self._save_if_best(record)
        logger.info(f"Epoch 0 (initialize_from): dev {self.metric_label} F1 {record.validation_f1:.4f}")
        return self.state

    def _save_if_best(self, record: EpochRecord) -> None:
        """Log the scores of the current weights, and save them if they are the best or will be averaged."""
        scalars = {f"validation_f1/{name}": f1 for name, f1 in record.validation_f1_by_task.items()}
        self.log_scalars(scalars, self.state.step_count)
        if self.state.best_record is record:
            save_weights(self.model, self.directory / WEIGHTS_FILE)
        average_count = self.config.trainer.average_checkpoints
        if average_count > 1 and record.epoch in self.state.get_best_epochs(average_count):
            save_weights(self.model, get_epoch_path(self.directory, record.epoch))

    def _try_checkpoint_averaging(self) -> dict[str, Any]:
        """Save the mean of the best epochs' weights as the model, unless it scores below the best epoch."""
        epochs = self.state.get_best_epochs(self.config.trainer.average_checkpoints)
        if len(epochs) < 2:
            return {}
        self.model.load_state_dict(average_epoch_weights(self.model, self.directory, epochs))
        f1 = fmean(self._run_validation().values())
        if not (is_kept := f1 >= self.state.best_record.validation_f1):
            # If a completed run was extended, the weights file may still contain its earlier average.
            self.model.load_state_dict(average_epoch_weights(self.model, self.directory, epochs[:1]))
        save_weights(self.model, self.directory / WEIGHTS_FILE)
        logger.info(
            f"The mean of epochs {sorted(epochs)}: dev {self.metric_label} F1 {f1:.4f}, "
            f"{'kept' if is_kept else 'not kept'}"
        )
        return {"average": {"epochs": sorted(epochs), "validation_f1": f1, "kept": is_kept}}

    def _should_stop(self) -> bool:
        epoch_count, settings = len(self.state.history), self.config.trainer
        if (
            epoch_count
            and settings.patience
            and epoch_count - self.state.best_record.epoch >= settings.patience
        ):
            self._log_on_main_process(f"Stopping early: no better dev score in {settings.patience} epochs.")
            return True
        return epoch_count >= settings.num_epochs or (
            not self.state.batch_index and self._reached_max_steps()
        )

    def _reached_max_steps(self) -> bool:
        return self.state.step_count >= (self.config.trainer.max_steps or inf)

    def _train_epoch(self, epoch: int) -> None:
        state, settings, distributed = self.state, self.config.trainer, self.distributed
        batches = build_epoch_batches(
            self.gradient_computer.lengths,
            self.config.data_loader,
            self.config.random_seed,
            epoch,
            distributed.rank,
            distributed.world_size,
            {name: data.corpora for name, data in self.task_data.items()},
        )
        self.model.train()
        self.optimizer.begin_epoch(epoch)
        with show_progress(f"Epoch {epoch}", len(batches)) as advance_progress:
            advance_progress(state.batch_index)
            for batch in batches[state.batch_index :]:
                if self._reached_max_steps():
                    break
                loss = self.gradient_computer.compute_gradients(batch, state.step_count)
                state.loss_sum += loss
                epoch_progress = (epoch - 1 + (state.batch_index + 0.5) / len(batches)) / settings.num_epochs
                step_progress = state.step_count / (settings.max_steps or inf)
                self.optimizer.step(state.step_count, max(epoch_progress, step_progress))
                state.batch_index += 1
                state.step_count += 1
                learning_rate = self.optimizer.adamw.param_groups[-1]["lr"]
                self.log_scalars(
                    {f"loss/{batch.task}": loss, "learning_rate": learning_rate}, state.step_count
                )
                advance_progress(1)
                seconds_since_checkpoint = time.monotonic() - self.last_checkpoint_time
                if distributed.is_main_process and seconds_since_checkpoint > settings.checkpoint_seconds:
                    self._save_checkpoint()
        self.state = distributed.broadcast_result(lambda: self._finish_epoch(epoch))

    def _finish_epoch(self, epoch: int) -> TrainerState:
        state, settings = self.state, self.config.trainer
        with self.optimizer.use_ema_weights():
            f1_by_task = self._run_validation()
            mean_loss, mean_f1 = state.loss_sum / state.batch_index, fmean(f1_by_task.values())
            record = EpochRecord(epoch, mean_loss, mean_f1, f1_by_task, self._get_elapsed_seconds())
            state.history.append(record)
            self._save_if_best(record)
        state.batch_index, state.loss_sum = 0, 0.0
        self._save_checkpoint()
        remove_epoch_files(self.directory, kept_epochs=state.get_best_epochs(settings.average_checkpoints))
        self._write_metrics()
        logger.info(
            f"Epoch {epoch}/{settings.num_epochs}: loss {mean_loss:.3f}, "
            f"dev {self.metric_label} F1 {mean_f1:.4f}{' (best)' if state.best_record is record else ''}, "
            f"{record.seconds:.0f} s"
        )
        return state

    def _run_validation(self) -> dict[str, float]:
        self.model.eval()
        return {
            name: data.compute_dev_f1(self.engine, name, self.config.trainer.get_validation_metric(name))
            for name, data in self.task_data.items()
        }

    def _log_on_main_process(self, message: str) -> None:
        if self.distributed.is_main_process:
            logger.info(message)

    def _get_elapsed_seconds(self) -> float:
        return round(time.monotonic() - self.start_time, 1)

    def _save_checkpoint(self) -> None:
        self.state.seconds = self._get_elapsed_seconds()
        save_checkpoint(self.directory / CHECKPOINT_FILE, self.model, self.optimizer, self.state)
        self.last_checkpoint_time = time.monotonic()

    def _write_metrics(self, **extra_metrics: Any) -> dict[str, Any]:
        return write_metrics(
            self.directory,
            self.state,
            self._get_elapsed_seconds(),
            graphs_left_out={name: data.skipped_ids for name, data in self.task_data.items()},
            threads=torch.get_num_threads(),
            **extra_metrics,
        )
