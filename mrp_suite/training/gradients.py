"""The gradients of one step, accumulated over micro-batches and averaged over processes."""

from collections.abc import Sequence
from math import isfinite

import numpy as np
import torch
from torch import Tensor

from mrp_suite.config.schema import Config
from mrp_suite.errors import ModelError
from mrp_suite.neural.model import Model
from mrp_suite.runtime.batching import AdaptiveBatcher
from mrp_suite.runtime.devices import autocast
from mrp_suite.runtime.distributed import DistributedContext
from mrp_suite.training.sampling import Batch
from mrp_suite.training.task_data import TaskData


class GradientComputer:
    """Runs the forward and backward pass of training batches."""

    def __init__(
        self, config: Config, model: Model, task_data: dict[str, TaskData], distributed: DistributedContext
    ) -> None:
        self.config, self.model, self.task_data, self.distributed = config, model, task_data, distributed
        #: The token count of each example, by task name.
        self.lengths = {name: list(map(len, data.sentences)) for name, data in task_data.items()}
        self._batcher = AdaptiveBatcher(config.data_loader.batch_tokens)
        self._parameters = list(model.parameters())

    def compute_gradients(self, batch: Batch, step_index: int) -> float:
        """Set the gradients of the model's parameters, and return the loss.

        Raises:
            ModelError: The loss is not finite.
        """
        if self.distributed.world_size > 1:
            # Each rank gets different dropout masks, and no checkpoint needs its random state.
            seeds = np.random.SeedSequence([self.config.random_seed, step_index, self.distributed.rank])
            torch.manual_seed(int(seeds.generate_state(1)[0]))
        loss = self._batcher.run_with_oom_retry(
            lambda micro_batches: self._accumulate_gradients(batch.task, micro_batches),
            self.lengths[batch.task],
            batch.example_indices,
        )
        if self.distributed.world_size > 1:
            loss = average_gradients(self.distributed, self._parameters, loss)
        if not isfinite(loss):
            raise ModelError(
                f"non-finite loss ({loss}) at step {step_index}, task {batch.task!r}; "
                f"reduce trainer.optimizer.lr (currently {self.config.trainer.optimizer.lr})"
            )
        return loss

    def _accumulate_gradients(self, task_name: str, micro_batches: list[list[int]]) -> float:
        """Weight each micro-batch by its token count, because a loss is a mean over tokens."""
        for parameter in self._parameters:
            parameter.grad = None  # a call that ran out of memory may have left gradients
        lengths = self.lengths[task_name]
        token_counts = [sum(lengths[index] for index in indices) for indices in micro_batches]
        return sum(
            self._run_micro_batch(task_name, indices, token_count / sum(token_counts))
            for indices, token_count in zip(micro_batches, token_counts, strict=True)
        )

    def _run_micro_batch(self, task_name: str, indices: list[int], loss_weight: float) -> float:
        model, data = self.model, self.task_data[task_name]
        if data.vectors is None:
            encoder_outputs = model.encode([data.sentences[index] for index in indices])
        else:
            encoder_outputs = [data.vectors[index] for index in indices]
        with autocast(self.config.trainer.precision, model.device):
            examples = [data.prepared_examples[index] for index in indices]
            word_vectors = model.compute_word_vectors(encoder_outputs, task_name)
            loss = model.tasks[task_name].parser.loss(word_vectors, examples) * loss_weight
        loss.backward()
        return loss.item()


def average_gradients(distributed: DistributedContext, parameters: Sequence[Tensor], loss: float) -> float:
    """Replace the gradients of `parameters` by their means over all ranks, and return the mean `loss`.

    DistributedDataParallel communicates during `backward`, so one rank could not retry with smaller
    micro-batches. A parameter that no rank used keeps a gradient of None, so the optimizer skips it.
    """
    statistics = torch.tensor([loss, *(float(parameter.grad is not None) for parameter in parameters)])
    distributed.all_reduce_mean([statistics])
    mean_loss, *usage_fractions = statistics.tolist()
    gradients = []
    for parameter, usage_fraction in zip(parameters, usage_fractions, strict=True):
        if usage_fraction:
            parameter.grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            gradients.append(parameter.grad)
    distributed.all_reduce_mean(gradients)
    return float(mean_loss)
