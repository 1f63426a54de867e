"""Scoring pairs with a metric, in this process or in several."""

import atexit
import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from itertools import batched
lazy import multiprocessing
lazy from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

import msgspec

from mrp_suite.errors import DataError, MrpError
from mrp_suite.graph import Graph
from mrp_suite.graph.structure import find_structure_errors
from mrp_suite.scoring.metric import Metric, PairScore

_BATCH_SIZE = 200


def raise_gc_threshold() -> None:
    """Make garbage collection rare in this process: scanning Numba's or PyTorch's objects is slow."""
    gc.set_threshold(500_000)
    atexit.register(_skip_final_collection)


def _skip_final_collection() -> None:
    # nanobind extensions, such as Triton's, report every object that outlives the interpreter as a leak.
    if not any(metaclass.__module__ == "nanobind" for metaclass in type.__subclasses__(type)):
        gc.freeze()


def score_pairs(
    metric: Metric, pairs: Iterator[tuple[Graph, Graph]], worker_count: int
) -> Iterator[PairScore]:
    """Yield the score of each (gold, system) pair in order, holding only a few batches in memory.

    Raises:
        DataError: A graph is malformed or too large.
        MrpError: A worker process died.
    """
    if worker_count == 1:
        yield from (_score_pair(metric, *pair) for pair in pairs)
        return
    # A fork would copy the locks of any library that runs threads in the caller.
    with ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn"), _initialize_worker) as pool:
        pending_futures: deque[Future[list[PairScore]]] = deque()
        try:
            for batch in batched(pairs, _BATCH_SIZE, strict=False):
                pending_futures.append(pool.submit(_score_batch, metric, msgspec.msgpack.encode(batch)))
                if len(pending_futures) > 2 * worker_count:
                    yield from pending_futures.popleft().result()
            for future in pending_futures:
                yield from future.result()
        except BrokenExecutor as error:
            raise MrpError(
                f"one of the {worker_count} scoring processes terminated unexpectedly: it ran out of "
                'memory, was killed, or was started by a script without `if __name__ == "__main__"`'
            ) from error
        except BaseException:
            # Leaving the block would first score every batch that was submitted.
            pool.terminate_workers()
            raise


def _initialize_worker() -> None:
    raise_gc_threshold()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C, and terminates the workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent does: if a signal kills it, its workers would wait for batches forever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score_batch(metric: Metric, batch: bytes) -> list[PairScore]:
    return [
        _score_pair(metric, *pair) for pair in msgspec.msgpack.decode(batch, type=list[tuple[Graph, Graph]])
    ]


def _score_pair(metric: Metric, gold: Graph, system: Graph) -> PairScore:
    try:
        return metric.score(gold, system)
    except DataError as error:
        raise DataError(f"graph {gold.id}: {error}") from error
    except (KeyError, ValueError) as error:
        # Readers check each graph, so only one that was built in Python can be malformed here.
        for side, graph in (("gold", gold), ("system", system)):
            for message in find_structure_errors(graph):
                raise DataError(f"{side} graph {graph.id}: {message}") from error
        raise
