import socket

import pytest

from tests.support import servers


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_with_no_way_to_get_a_server_a_test_is_skipped_but_ci_fails(
    monkeypatch, tmp_path, ci, outcome
):
    monkeypatch.setattr(servers, "docker_engine", servers.docker_engine.__wrapped__)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        for name in ("PATH", "FABLEWIRE_TEST_SERVERS"):
            monkeypatch.setenv(name, str(tmp_path))
        monkeypatch.setenv("CI", ci)
        with pytest.raises(outcome.Exception, match="Redis needs micromamba or Docker"):
            servers.Redis().create()
