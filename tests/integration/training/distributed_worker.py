"""One of the two processes of `test_distributed.py`. It runs many commands, to amortize its startup time.

Its argument is a directory with `commands.json`, to which it writes the results as `rankN.json`.
"""

import json
import os
import sys
import weakref
from itertools import count
from pathlib import Path
from unittest.mock import patch

import torch
from click.testing import CliRunner

from mrp_suite.cli import main
from mrp_suite.inference.engine import InferenceEngine
from mrp_suite.runtime.distributed import init_distributed
from mrp_suite.training.gradients import average_gradients
from mrp_suite.training.optimizer import Optimizer


def run_command(arguments, interrupt_at_step=None):
    original_step, original_predict_chunk = Optimizer.step, InferenceEngine.predict_chunk
    chunk_counter, parameter_sums = count(), []

    def record_step(self, step_index, progress):
        if step_index == interrupt_at_step:
            raise KeyboardInterrupt
        original_step(self, step_index, progress)
        parameter_sums[:] = [parameter.sum().item() for parameter in self.parameters]

    def count_chunk(*arguments):
        next(chunk_counter)
        return original_predict_chunk(*arguments)

    with (
        patch.object(Optimizer, "step", record_step),
        patch.object(InferenceEngine, "predict_chunk", count_chunk),
    ):
        arguments = [argument.replace("RANK", os.environ["RANK"]) for argument in arguments]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    output = {"status": result.exit_code, "stdout": result.stdout, "stderr": result.stderr}
    return {**output, "parameter_sums": parameter_sums, "chunk_count": next(chunk_counter)}


def average_sample_gradients(distributed):
    """Of three parameters, both ranks use the first, only rank 1 the second, and neither the third."""
    parameters = [torch.zeros(2, requires_grad=True) for _ in range(3)]
    for parameter in parameters[: distributed.rank + 1]:
        parameter.grad = torch.tensor([1.0, 2.0]) * (1 + 2 * distributed.rank)
    loss = average_gradients(distributed, parameters, float(distributed.rank))
    return [loss, *(None if parameter.grad is None else parameter.grad.tolist() for parameter in parameters)]


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    with init_distributed("cpu") as distributed:
        commands = json.loads((directory / "commands.json").read_text())
        results = {name: run_command(*command) for name, command in commands.items()}
        results["averaged"] = average_sample_gradients(distributed)
        group_reference = weakref.ref(torch.distributed.group.WORLD)
    results["is_group_released"] = group_reference() is None
    (directory / f"rank{distributed.rank}.json").write_text(json.dumps(results))
