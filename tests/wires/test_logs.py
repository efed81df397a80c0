import json
import subprocess
import sys

import pytest

from fablewire.shared.process.logs import current_trace, traced

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


@pytest.mark.parametrize("given", [TRACE, f"00-{TRACE}-00f067aa0ba902b7-01"])
def test_a_trace_is_resumed(given):
    with traced(given):
        assert current_trace() == TRACE
    assert current_trace() is None


@pytest.mark.parametrize("given", [None, "", "0" * 32, f"{TRACE}\nforged"])
def test_anything_else_starts_a_new_trace(given):
    with traced(given) as trace:
        assert len(trace) == 32 and trace not in (TRACE, given)


def test_every_line_is_json_with_its_trace_and_no_secret():
    code = f"""
import logging, structlog
from fablewire.shared.process.logs import configure_logs, traced
configure_logs("info", "gateway")
log, secret = structlog.get_logger(), "hunter" + "2"
with traced("{TRACE}"):
    log.debug("unseen")
    log.info("asked", token=secret, header=f"Bearer {{secret}}", tokens=7)
    logging.getLogger("uvicorn.error").warning("GET /ws?after=1&token=%s", secret)
    try:
        raise OSError(f"amqp://ana:{{secret}}@rabbit/ and redis://:a@{{secret}}@redis")
    except OSError:
        log.exception("failed")
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    lines = [json.loads(line) for line in run.stderr.splitlines()]
    assert [(line["service"], line["trace_id"]) for line in lines] == [("gateway", TRACE)] * 3
    assert lines[0]["tokens"] == 7 and "amqp://ana:***@rabbit/" in lines[2]["exception"]
    assert "hunter2" not in run.stderr and not run.stdout
