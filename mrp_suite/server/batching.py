"""A queue that merges concurrent jobs into batches, and runs them on one worker thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

# A batch waits for more jobs for at most this fraction of the previous batch's duration, and this long.
_LINGER_FRACTION = 0.5
_MAX_LINGER_SECONDS = 0.02


class _Entry[Job, Result](NamedTuple):
    key: Hashable
    job: Job
    size: int
    future: asyncio.Future[Result]


class BatchQueue[Job, Result]:
    """Runs jobs in order of arrival, each together with the queued jobs that have the same key.

    Args:
        process_batch: Returns a result for each job. If it raises, each job is retried alone, so that an
            exception reaches only the job that causes it.
        max_batch_size: The maximum total size of the jobs in a batch. A larger job runs alone.
    """

    def __init__(self, process_batch: Callable[[list[Job]], Sequence[Result]], max_batch_size: int) -> None:
        self._process_batch = process_batch
        self._max_batch_size = max_batch_size
        self._entries: list[_Entry[Job, Result]] = []
        self._has_enough_entries = asyncio.Event()
        self._awaited_count = 1

    async def submit_job(self, key: Hashable, job: Job, size: int) -> Result:
        """Queue `job`, and return its result or raise its exception. Requires `run_worker`."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._entries.append(_Entry(key, job, size, future))
        if len(self._entries) >= self._awaited_count:
            self._has_enough_entries.set()
        return await future

    @asynccontextmanager
    async def run_worker(self) -> AsyncIterator[None]:
        """Process jobs for the duration of the context."""
        with ThreadPoolExecutor(1, "mrp-inference") as executor:
            task = asyncio.create_task(self._process_entries(executor))
            try:
                yield
            finally:
                task.cancel()

    async def _process_entries(self, executor: ThreadPoolExecutor) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._wait_for_entries(1)
            batch, start_time = self._pop_batch(), loop.time()
            await self._run_batch(batch, executor)
            # Clients that were just answered usually send again at once. Without waiting for them, they and
            # the queued clients would alternate in two batches of half the size. One client never waits.
            linger_seconds = min(_LINGER_FRACTION * (loop.time() - start_time), _MAX_LINGER_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(linger_seconds):
                    await self._wait_for_entries(len(self._entries) + len(batch))

    async def _wait_for_entries(self, count: int) -> None:
        if len(self._entries) < count:
            self._awaited_count = count
            self._has_enough_entries.clear()
            await self._has_enough_entries.wait()

    def _pop_batch(self) -> list[_Entry[Job, Result]]:
        first_entry, *other_entries = self._entries
        batch, batch_size, self._entries = [first_entry], first_entry.size, []
        for entry in other_entries:
            if entry.key == first_entry.key and batch_size + entry.size <= self._max_batch_size:
                batch.append(entry)
                batch_size += entry.size
            else:
                self._entries.append(entry)
        return batch

    async def _run_batch(self, batch: list[_Entry[Job, Result]], executor: ThreadPoolExecutor) -> None:
        jobs = [entry.job for entry in batch]
        try:
            results = await asyncio.get_running_loop().run_in_executor(executor, self._process_batch, jobs)
        except Exception as error:
            if len(batch) > 1:
                for entry in batch:
                    await self._run_batch([entry], executor)
            elif not batch[0].future.cancelled():
                batch[0].future.set_exception(error)
            return
        for entry, result in zip(batch, results, strict=True):
            if not entry.future.cancelled():
                entry.future.set_result(result)
