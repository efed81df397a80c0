"""llama.cpp's server on a free loopback port, with the small model."""

import os
import shutil
import time
from contextlib import contextmanager

import httpx2

from tests.real_model import weights
from tests.support.programs import ROOT, Process, conda_prefix, free_port, lacking


@contextmanager
def llama_server(folder, window):
    program = shutil.which("llama-server")
    if not program:
        prefix = conda_prefix({"llama.cpp": "bin/llama-server"}, "llama")
        program = prefix / "bin/llama-server" if prefix else lacking("llama-server cannot be had")
    model, port = weights.fetch(ROOT / ".servers" / "models"), free_port()
    options = {
        "--model": model,
        "--host": "127.0.0.1",
        "--port": port,
        "--ctx-size": window,
        "--parallel": 1,
        # It notices that a caller has hung up only between batches.
        "--batch-size": 32,
        # Threads that outnumber the free cores spend their time waiting for one another.
        "--threads": max(1, (os.cpu_count() or 1) // 2),
        # conda-forge's build uses nothing past SSE3, so half floats make it ten times slower.
        "--flash-attn": "off",
        "--cache-type-k": "q8_0",
        "--cache-type-v": "f32",
        "--seed": 1,
    }
    server = Process(
        [program, *(word for pair in options.items() for word in pair)], folder / "log"
    )
    server.start()
    try:
        wait_until_ready(server, f"http://127.0.0.1:{port}/health")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()


def wait_until_ready(server, address):
    deadline = time.monotonic() + 120
    while True:
        assert server.running and time.monotonic() < deadline, server.output()
        try:
            if httpx2.get(address, trust_env=False).is_success:
                return
        except httpx2.TransportError:
            pass
        time.sleep(0.2)
