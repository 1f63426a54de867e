"""Batching of concurrent requests, and the limits on requests."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from mrp_suite.inference.engine import InferenceEngine
from support.servers import TIMEOUT_SECONDS, Client, run_server, wait_for_condition

JSON_HEADERS = {"Content-Type": "application/json"}
REQUEST_HEAD = b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


@pytest.fixture(scope="module")
def limited_client(predictor):
    with run_server(predictor, max_body_bytes=200, max_sentences=3, max_queue=4, body_timeout=0.5) as client:
        yield client


@contextmanager
def block_inference(monkeypatch):
    """Block the engine until the context exits; yield the list that records each chunk's sentences."""
    release_event, chunks, predict_chunk = threading.Event(), [], InferenceEngine.predict_chunk

    def predict_after_release(engine, chunk):
        chunks.append([request.sentence.text for request in chunk])
        assert release_event.wait(TIMEOUT_SECONDS)
        return predict_chunk(engine, chunk)

    monkeypatch.setattr(InferenceEngine, "predict_chunk", predict_after_release)
    try:
        yield chunks
    finally:
        release_event.set()


def submit_request(executor, port, *sentences, **options):
    def send_request():
        with Client(port) as client:
            return client.parse_sentences(*sentences, **options)

    return executor.submit(send_request)


def test_concurrent_requests_are_batched_by_decoding_options(client, monkeypatch):
    options_by_sentence = {
        "First": {"frameworks": ["drg"]},
        "Owls": {"frameworks": ["ucca"], "language": "eng"},
        "Mice": {"frameworks": ["drg"], "beam": 2},
        "Cats": {"frameworks": ["amr"]},
        "Dogs": {"frameworks": ["eds"], "beam": 2},
    }
    futures = {}
    with ThreadPoolExecutor(5) as executor, block_inference(monkeypatch) as chunks:
        for sentence, options in options_by_sentence.items():
            futures[sentence] = submit_request(executor, client.port, sentence, **options)
            client.wait_for_queue_length(len(futures))
            wait_for_condition(lambda: chunks)
    assert chunks == [["First"], ["Owls", "Cats"], ["Mice", "Dogs"]]
    for sentence, future in futures.items():
        [graph] = future.result()["graphs"]
        assert (graph["id"], graph["input"]) == ("1", sentence)
        assert [graph["framework"]] == options_by_sentence[sentence]["frameworks"]


def test_small_request_does_not_wait_for_all_of_a_large_one(client, monkeypatch):
    sentences = [f"Owl {index}" + " " * 6000 for index in range(3)]
    with ThreadPoolExecutor(2) as executor, block_inference(monkeypatch) as chunks:
        submit_request(executor, client.port, *sentences, frameworks=["drg"])
        wait_for_condition(lambda: chunks)
        submit_request(executor, client.port, "Mice", frameworks=["drg"])
        client.wait_for_queue_length(4)
    assert chunks[1][0] == "Mice" and chunks[-1] == sentences[-1:]


def test_disconnection_drops_the_remaining_jobs(client, monkeypatch):
    body = json.dumps({"sentences": ["Owl" + " " * 6000] * 3, "frameworks": ["drg"]}).encode()
    with block_inference(monkeypatch) as chunks:
        with socket.create_connection(("127.0.0.1", client.port)) as connection:
            connection.sendall(REQUEST_HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            wait_for_condition(lambda: chunks)
        client.wait_for_queue_length(3)
    client.wait_for_queue_length(0)
    assert len(chunks) == 1


def test_full_queue_gives_503_while_inference_is_blocked(limited_client, monkeypatch):
    with ThreadPoolExecutor(1) as executor, block_inference(monkeypatch):
        future = submit_request(executor, limited_client.port, "A", "B", "C", frameworks=["drg"])
        limited_client.wait_for_queue_length(3)
        response = limited_client.post("/parse", json={"sentences": ["D", "E"]})
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert len(future.result()["graphs"]) == 3
    assert len(limited_client.parse_sentences("D", "E", frameworks=["drg"])["graphs"]) == 2


def test_too_many_sentences_give_413(limited_client):
    assert "more than 3 sentences" in limited_client.parse_sentences(*"ABCD", status=413)["detail"]
    body = limited_client.parse_sentences("Owls hoot. " * 4, split_sentences=True, status=413)
    assert "more than 3 sentences" in body["detail"]
    assert limited_client.get("/health").json()["queued_sentences"] == 0


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(("size", "expected_status"), [(200, 200), (201, 413), (5_000_000, 413)])
def test_body_size_limit(limited_client, size, expected_status, is_chunked):
    body = b'{"sentences": []}'.ljust(size)
    data = iter([body[:150], body[150:]]) if is_chunked else body
    assert limited_client.post("/parse", data=data, headers=JSON_HEADERS).status_code == expected_status


@pytest.mark.parametrize(
    ("request_tail", "expected_status"),
    [
        (b"Content-Length: 1000000000\r\n\r\n", b"413"),
        (b"Transfer-Encoding: chunked\r\n\r\nff\r\n" + b" " * 255 + b"\r\n", b"413"),
        (b"Content-Length: 100\r\n\r\n{", b"408"),
    ],
    ids=["declared", "chunked", "stalled"],
)
def test_response_does_not_wait_for_the_end_of_the_body(limited_client, request_tail, expected_status):
    with socket.create_connection(("127.0.0.1", limited_client.port), TIMEOUT_SECONDS) as connection:
        connection.sendall(REQUEST_HEAD + request_tail)
        assert connection.recv(1024).split()[1] == expected_status


@pytest.mark.parametrize(
    ("host", "expected_status"),
    [("localhost:1234", 200), ("[::1]:1234", 200), ("example.invalid", 400), ("localhost.invalid", 400)],
)
def test_host_header_is_checked(client, host, expected_status):
    assert client.get("/health", headers={"Host": host}).status_code == expected_status
