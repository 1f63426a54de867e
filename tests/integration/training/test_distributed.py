"""Training and parsing in two processes on the loopback interface."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from torch import distributed

from support.tiny_models import write_config
from support.training import are_weights_equal, load_weights

TASKS = ("ucca", "eds")
FINE_TUNING_SETTINGS = {
    "model.encoder.train_parameters": True,
    "trainer.learning_rate_scheduler.gradual_unfreezing": True,
    "trainer.checkpoint_seconds": 1e-9,
    "trainer.moving_average": 0.5,
    "data_loader": {"batch_tokens": 30, "instances_per_epoch": 12},
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("distributed")


@pytest.fixture(scope="module")
def rank_results(directory, tiny_encoder, quick_model):
    """The result of each command, for each of the two ranks."""
    fine_tuned = write_config(directory / "fine_tuned.json", tiny_encoder, TASKS, **FINE_TUNING_SETTINGS)
    frozen = write_config(directory / "frozen.json", tiny_encoder, epochs=1)
    lines = [f"The girl saw {count} owls." for count in range(14)]
    (directory / "in.txt").write_text("\n".join([*lines[:4], "owl " * 1001, *lines[4:]]))
    predict = ["predict", quick_model, directory / "in.txt", "--batch-tokens", 4, "--device", "cpu"]
    commands = {
        "frozen": (["train", frozen, "-s", directory / "frozenRANK"], None),
        "reference": (["train", fine_tuned, "-s", directory / "reference"], None),
        "interrupted": (["train", fine_tuned, "-s", directory / "interruptedRANK"], 4),
        "recovered": (["train", fine_tuned, "-s", directory / "interruptedRANK", "--recover"], None),
        "mismatched": (
            ["train", frozen, "-s", directory / "mismatched", "-o", '{"random_seed": RANK}'],
            None,
        ),
        "predict": ([*predict, "-o", directory / "outRANK.mrp"], None),
    }
    (directory / "commands.json").write_text(
        json.dumps({name: [list(map(str, arguments)), step] for name, (arguments, step) in commands.items()})
    )
    launch_workers(directory)
    return [json.loads((directory / f"rank{rank}.json").read_text()) for rank in range(2)]


def launch_workers(directory):
    """Start the workers as `torchrun` does, but with a store that listens only on the loopback interface."""
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = distributed.TCPStore(
        "127.0.0.1", port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    environment = {
        **os.environ,
        "TORCHELASTIC_RUN_ID": "test",
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "TORCHELASTIC_RESTART_COUNT": "0",
        "MASTER_ADDR": store.host,
        "MASTER_PORT": str(port),
        "WORLD_SIZE": "2",
        "GLOO_SOCKET_IFNAME": next(name for _, name in socket.if_nameindex() if name.startswith("lo")),
        "OMP_NUM_THREADS": "1",
        "MRP_SUITE_CACHE": str(directory / "cache"),
    }
    command = [sys.executable, Path(__file__).with_name("distributed_worker.py"), directory]
    workers = [
        subprocess.Popen(command, env={**environment, "RANK": rank, "LOCAL_RANK": rank}) for rank in "01"
    ]
    try:
        assert [worker.wait(timeout=900) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()


def test_gradients_are_averaged_and_unused_parameters_have_none(rank_results):
    assert [rank["averaged"] for rank in rank_results] == [[0.5, [2, 4], [1.5, 3], None]] * 2


def test_process_group_is_released_on_exit(rank_results):
    assert [rank["is_group_released"] for rank in rank_results] == [True, True]


@pytest.mark.parametrize("name", ["frozen", "reference", "recovered"])
def test_ranks_have_equal_parameters_and_only_rank_zero_logs(rank_results, name):
    main_result, worker_result = (rank[name] for rank in rank_results)
    assert (main_result["status"], worker_result["status"]) == (0, 0)
    assert main_result["parameter_sums"] == worker_result["parameter_sums"] != []
    assert json.loads(main_result["stdout"])["best_validation_f1"] > 0
    assert worker_result["stdout"] == worker_result["stderr"] == ""


def test_only_rank_zero_writes_and_each_rank_encodes_one_shard(rank_results, directory):
    assert {path.name for path in directory.glob("*[01]")} == {"frozen0", "interrupted0"}
    assert [len(json.loads(path.read_text())) for path in directory.glob("cache/*/*.json")] == [24, 24]


def test_recovered_weights_equal_uninterrupted_weights(mrp, rank_results, directory):
    assert rank_results[0]["interrupted"]["status"] == 1
    assert "Resuming after 1 epochs and 1 batches" in rank_results[0]["recovered"]["stderr"]
    for file in ("weights.safetensors", "checkpoint.safetensors"):
        assert are_weights_equal(
            load_weights(directory / "reference", file), load_weights(directory / "interrupted0", file)
        )
    single_process = mrp(
        "train", directory / "fine_tuned.json", "-s", directory / "reference", "--recover", status=1
    )
    assert "written by 2 process(es), not 1" in single_process.stderr


def test_ranks_with_different_configs_are_rejected(rank_results):
    assert all("not all have the same config" in rank["mismatched"]["stderr"] for rank in rank_results)


def test_prediction_is_sharded_and_merged_in_order(mrp, rank_results, directory, quick_model):
    single_process = mrp("predict", quick_model, directory / "in.txt", "--batch-tokens", 4, status=1)
    assert [rank["predict"]["status"] for rank in rank_results] == [1, 0]
    assert (directory / "out0.mrp").read_text() == single_process.stdout
    assert [rank["predict"]["stderr"] for rank in rank_results] == [single_process.stderr, ""]
    assert [rank["predict"]["chunk_count"] for rank in rank_results] == [3, 3]
    assert [path.name for path in directory.glob("*out*")] == ["out0.mrp"]
