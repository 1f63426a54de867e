"""The queue that merges concurrent jobs."""

import asyncio

from mrp_suite.server.batching import BatchQueue


def run_jobs(entries, max_batch_size=100, cancelled_index=None):
    """Submit (key, job, size) entries concurrently; return the batches and each result or exception."""
    batches = []

    def process_batch(jobs):
        batches.append(jobs)
        return [1 / job for job in jobs]

    async def submit_jobs():
        queue = BatchQueue(process_batch, max_batch_size)
        tasks = [asyncio.create_task(queue.submit_job(*entry)) for entry in entries]
        await asyncio.sleep(0)
        if cancelled_index is not None:
            tasks[cancelled_index].cancel()
        async with queue.run_worker():
            return await asyncio.gather(*tasks, return_exceptions=True)

    return batches, asyncio.run(submit_jobs())


def test_jobs_with_equal_keys_share_a_batch():
    batches, results = run_jobs([("a", 1, 1), ("b", 2, 1), ("a", 4, 1), ("b", 8, 1)])
    assert batches == [[1, 4], [2, 8]]
    assert results == [1, 0.5, 0.25, 0.125]


def test_batch_size_is_limited_and_oversized_job_runs_alone():
    batches, _ = run_jobs([("a", 1, 6), ("a", 2, 50), ("a", 3, 4), ("a", 4, 1)], max_batch_size=10)
    assert batches == [[1, 3], [2], [4]]


def test_exception_reaches_only_the_job_that_raises():
    _, (first_result, error, last_result) = run_jobs([("a", 1, 1), ("a", 0, 1), ("a", 2, 1)])
    assert (first_result, type(error), last_result) == (1, ZeroDivisionError, 0.5)


def test_cancelled_job_does_not_stop_the_worker():
    _, results = run_jobs([("a", 1, 1), ("a", 2, 1), ("b", 4, 1)], cancelled_index=0)
    assert results[1:] == [0.5, 0.25]
