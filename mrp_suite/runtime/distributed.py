"""Collective operations between the processes that `torchrun` starts."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from itertools import batched
from typing import Any, cast

import torch
import torch.distributed as dist
from torch import Tensor, nn

from mrp_suite.errors import MrpError, UsageError
from mrp_suite.runtime.devices import choose_device

# Other ranks block in a collective while rank 0 encodes the corpus or runs validation, so the timeout must
# exceed both. A process that exits is detected immediately.
_COLLECTIVE_TIMEOUT = timedelta(days=1)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        raise MrpError(f"communication with another process failed: {str(error).splitlines()[0]}") from error


@dataclass(frozen=True)
class DistributedContext:
    """The rank of this process and the number of processes.

    All ranks must call the same methods in the same order. Only rank 0, the main process, writes files.
    With a `world_size` of 1, no process group is needed, except by `all_reduce_mean` and `run_worker_loop`.
    """

    rank: int = 0
    world_size: int = 1

    @property
    def is_main_process(self) -> bool:
        """Whether this is rank 0."""
        return self.rank == 0

    def broadcast_result[T](self, function: Callable[[], T]) -> T:
        """Call `function` on rank 0 only, and return its result on all ranks."""
        objects = [function() if self.is_main_process else None]
        if self.world_size > 1:
            with _translate_errors():
                dist.broadcast_object_list(objects, src=0)
        return cast(T, objects[0])

    def broadcast_parameters(self, module: nn.Module) -> None:
        """Overwrite the parameters and buffers of `module` with those of rank 0."""
        if self.world_size > 1:
            with _translate_errors():
                for tensor in module.state_dict().values():
                    dist.broadcast(tensor, src=0)

    def check_ranks_equal(self, get_value: Callable[[], str], description: str) -> None:
        """Check that `get_value` returns the same string on all ranks; a single process does not call it.

        Raises:
            UsageError: The values differ. The message calls them `description`.
        """
        if self.world_size > 1 and len(set(self._all_gather(get_value()))) > 1:
            raise UsageError(f"the processes do not all have the same {description}")

    def wait_at_barrier(self) -> None:
        """Block until all ranks have called this method."""
        if self.world_size > 1:
            self._all_gather(None)

    def _all_gather(self, value: object) -> list[object]:
        values: list[object] = [None] * self.world_size
        with _translate_errors():
            dist.all_gather_object(values, value)
        return values

    def all_reduce_mean(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor in place by its mean over all ranks, in one collective operation."""
        buffer = torch.cat([tensor.flatten() for tensor in tensors])
        with _translate_errors():
            dist.all_reduce(buffer)
        means = buffer.div_(self.world_size).split([tensor.numel() for tensor in tensors])
        for tensor, mean in zip(tensors, means, strict=True):
            tensor.copy_(mean.view(tensor.shape))

    def map_jobs[T, R](self, function: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
        """Distribute `jobs` over all ranks, and yield the results of `function` in order.

        Rank 0 calls this while the other ranks call `run_worker_loop`.
        """
        if self.world_size == 1:
            yield from map(function, jobs)
            return
        for round_jobs in batched(jobs, self.world_size, strict=False):
            yield from cast(list[R], self._run_round(function, round_jobs))[: len(round_jobs)]
        self._run_round(function, ())

    def run_worker_loop[T](self, function: Callable[[T], object]) -> None:
        """Call `function` on the jobs that rank 0 sends from `map_jobs`, until they are exhausted."""
        while self._run_round(function, ()) is not None:
            pass

    def _run_round[T](self, function: Callable[[T], object], jobs: Sequence[T]) -> list[Any] | None:
        """Scatter at most one job to each rank and gather the results; return None if rank 0 has no jobs."""
        received: list[Any] = [None]
        messages = [(bool(jobs), jobs[rank : rank + 1]) for rank in range(self.world_size)]
        with _translate_errors():
            dist.scatter_object_list(received, messages if self.is_main_process else None, src=0)
        has_jobs, shard = received[0]
        if not has_jobs:
            return None
        result = function(shard[0]) if shard else None
        results: list[Any] = [None] * self.world_size
        with _translate_errors():
            dist.gather_object(result, results if self.is_main_process else None, dst=0)
        return results


SINGLE_PROCESS = DistributedContext()


@contextmanager
def init_distributed(device_name: str | None) -> Iterator[DistributedContext]:
    """Initialize the process group under `torchrun`, and destroy it on exit.

    Args:
        device_name: As for `choose_device`. Inside the context, `cuda` is the GPU of the local rank.

    Yields:
        The context of the new group, of a group that the caller initialized, or `SINGLE_PROCESS`.

    Raises:
        UsageError: `device_name` selects one GPU by index for several processes.
    """
    if dist.is_available() and dist.is_initialized():
        yield DistributedContext(dist.get_rank(), dist.get_world_size())
        return
    if "TORCHELASTIC_RUN_ID" not in os.environ or int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield SINGLE_PROCESS
        return
    if uses_cuda := choose_device(device_name).type == "cuda":
        if device_name not in (None, "auto", "cuda"):
            raise UsageError(
                f"device must be 'cuda', got {device_name!r}: each process uses the GPU of its local rank"
            )
        torch.cuda.set_device(choose_device(f"cuda:{os.environ['LOCAL_RANK']}"))
    # An optimizer would import this module later, and its default arguments would then reference the group.
    # The group's threads would survive its destruction, and can abort the process at exit.
    import_module("torch.distributed.nn")
    with _translate_errors():
        dist.init_process_group("cpu:gloo,cuda:nccl" if uses_cuda else "gloo", timeout=_COLLECTIVE_TIMEOUT)
    try:
        yield DistributedContext(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
