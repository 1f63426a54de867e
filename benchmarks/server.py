"""Time `mrp serve` on loopback, with concurrent clients that send one sentence per request. Needs Linux.

The throughput is compared with that of `predict` on the same sentences, both after start-up. A second run
samples the server's resident memory. Every response must have the graphs of its own sentence.
"""

import asyncio
import gc
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import batched, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import click

import mrp_suite
from common import MRP_COMMAND, print_table_header, print_table_row, read_corpus
from mrp_suite.cli.process import configure_allocator

WARM_UP_COUNT = 32
MEMORY_SAMPLE_COUNT = 10
RESPONSE_TIMEOUT_SECONDS = 120
GRAPH_FIELDS = ("framework", "tops", "nodes", "edges")


class Server(NamedTuple):
    """A running `mrp serve`."""

    process_id: int
    port: int

    def read_cpu_seconds(self) -> float:
        """Return the user and system time of all threads."""
        fields = Path(f"/proc/{self.process_id}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def read_resident_megabytes(self) -> float:
        """Return the resident set size."""
        page_count = int(Path(f"/proc/{self.process_id}/statm").read_text().split()[1])
        return page_count * os.sysconf("SC_PAGE_SIZE") / 2**20


class Timing(NamedTuple):
    """The duration of one run, and its graphs as JSON objects."""

    wall_seconds: float
    cpu_seconds: float
    graphs: list[dict[str, Any]]


@contextmanager
def start_server(model: str) -> Iterator[Server]:
    """Run `mrp serve` on a free loopback port for the duration of the context."""
    command = [*MRP_COMMAND, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr:
                if match := re.match(r"Serving on http://127\.0\.0\.1:(\d+)", line):
                    break
                sys.stderr.write(line)
            else:
                raise click.ClickException("the server did not start")
            threading.Thread(target=shutil.copyfileobj, args=(process.stderr, sys.stderr)).start()
            yield Server(process.pid, int(match[1]))
        finally:
            process.terminate()
            process.wait()


async def run_client(port: int, items: Iterator[tuple[int, str]], graphs: list[Any]) -> None:
    """Send the sentences of `items` in turn on one connection, and store each one's graphs at its index."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for index, sentence in items:
        body = json.dumps({"sentences": [sentence]}).encode()
        writer.write(
            b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        async with asyncio.timeout(RESPONSE_TIMEOUT_SECONDS):
            headers = await reader.readuntil(b"\r\n\r\n")
            content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
        response = json.loads(content)
        graphs[index] = response.get("graphs", [])
        if "failures" in response or {graph["input"] for graph in graphs[index]} != {sentence}:
            raise click.ClickException(f"the response to {sentence!r} is {headers + content!r:.500}")
    writer.close()


def send_sentences(server: Server, sentences: Sequence[str], client_count: int) -> list[dict[str, Any]]:
    """Return the graphs of `sentences`, in order; raise if a response is lost, failed or mixed up."""
    items, graphs = enumerate(sentences), [None] * len(sentences)

    async def run_clients() -> None:
        await asyncio.gather(*(run_client(server.port, items, graphs) for _ in range(client_count)))

    asyncio.run(run_clients())
    return [graph for sentence_graphs in graphs for graph in sentence_graphs]


def time_run(parse: Callable[[], Any], read_cpu_seconds: Callable[[], float]) -> Timing:
    """Call `parse`, and measure it with the wall clock and with `read_cpu_seconds`."""
    wall_start, cpu_start = time.perf_counter(), read_cpu_seconds()
    graphs = parse()
    return Timing(time.perf_counter() - wall_start, read_cpu_seconds() - cpu_start, graphs)


def time_predict(model: str, warm_up_sentences: list[str], sentences: list[str]) -> Timing:
    """Time parsing into a file, as `mrp predict` does after its start-up and with its allocator settings."""
    configure_allocator()
    predictor = mrp_suite.load(model)
    predictor.parse(warm_up_sentences)
    gc.collect()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "output.mrp")
        timing = time_run(lambda: mrp_suite.write(predictor.stream(sentences), path), time.process_time)
        return timing._replace(graphs=list(map(json.loads, path.read_text("utf-8").splitlines())))


def compare_throughput(model: str, corpus_sentences: list[str], count: int, client_count: int) -> None:
    """Print the speed of `predict` and of the server."""
    warm_up_sentences, sentences = corpus_sentences[:WARM_UP_COUNT], corpus_sentences[WARM_UP_COUNT:][:count]
    with ProcessPoolExecutor(1) as pool:
        predicted = pool.submit(time_predict, model, warm_up_sentences, sentences).result()
    with start_server(model) as server:
        send_sentences(server, warm_up_sentences, client_count)
        served = time_run(lambda: send_sentences(server, sentences, client_count), server.read_cpu_seconds)
    print_table_header(f"{len(sentences):,} sentences", "`predict`", "`serve`", "Ratio")
    for unit, predict_seconds, serve_seconds in (
        ("Per second", predicted.wall_seconds, served.wall_seconds),
        ("Per CPU second", predicted.cpu_seconds, served.cpu_seconds),
    ):
        speeds = (f"{len(sentences) / seconds:.0f}" for seconds in (predict_seconds, serve_seconds))
        print_table_row(unit, *speeds, f"{predict_seconds / serve_seconds:.0%}")
    equal_count = sum(
        all(first.get(field) == second.get(field) for field in GRAPH_FIELDS)
        for first, second in zip(predicted.graphs, served.graphs, strict=True)
    )
    click.echo(f"\n{equal_count:,} of {len(served.graphs):,} graphs equal those of `predict`.")


def sample_memory(model: str, corpus_sentences: list[str], count: int, client_count: int) -> None:
    """Print the server's resident memory at regular intervals."""
    print_table_header("Requests", "Resident MB")
    with start_server(model) as server:
        request_count, interval = 0, max(count // MEMORY_SAMPLE_COUNT, 1)
        for sentences in batched(islice(cycle(corpus_sentences), count), interval, strict=False):
            send_sentences(server, sentences, client_count)
            request_count += len(sentences)
            print_table_row(f"{request_count:,}", f"{server.read_resident_megabytes():.0f}")
    click.echo(f"\nAll {request_count:,} responses had the graphs of their own sentence.")


@click.command(help=__doc__)
@click.option("--model", default="drg-eng", show_default=True)
@click.option("--corpus", default="drg-eng/train", show_default=True, help="Supplies the sentences.")
@click.option("--max-words", default=1000, help="Skip longer sentences.")
@click.option("--clients", "client_count", default=16, show_default=True)
@click.option("--requests", "request_count", default=3000, show_default=True, help="0 skips the comparison.")
@click.option("--memory-requests", "memory_count", default=50_000, show_default=True, help="0 skips the run.")
def main(
    model: str, corpus: str, max_words: int, client_count: int, request_count: int, memory_count: int
) -> None:
    # The sentences are distinct, so that a response identifies its request.
    texts = dict.fromkeys(graph.input for graph in read_corpus(corpus))
    sentences = [text for text in texts if text and len(text.split()) <= max_words]
    random.Random(0).shuffle(sentences)
    if request_count:
        compare_throughput(model, sentences, request_count, client_count)
    if memory_count:
        sample_memory(model, sentences, memory_count, client_count)


if __name__ == "__main__":
    main()
