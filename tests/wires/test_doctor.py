import logging
import socket
import socketserver
import sqlite3
import threading
from contextlib import closing

import pytest
import structlog
from typer.testing import CliRunner

from fablewire.cli.main import app
from fablewire.extractor.model import second_look
from tests.support.model import KEY, Reply, as_a_judge, plain_script
from tests.support.providers import PROVIDERS, storyteller
from tests.support.small_server import SmallServer

pytestmark = pytest.mark.integration


@pytest.fixture
def fablewire(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The commands point the logs at the runner's stderr, which is closed once they end.
    monkeypatch.setattr(logging.root, "handlers", [])
    logs = structlog.get_config()
    yield lambda *words, **env: CliRunner().invoke(app, words, env=env, catch_exceptions=False)
    structlog.configure(**logs)


def faults(result):
    return [line for line in result.stdout.splitlines() if line.startswith("FAIL")]


def test_with_nothing_set_there_is_nothing_to_mend_and_nothing_is_made(fablewire, tmp_path):
    result = fablewire("doctor")
    assert result.exit_code == 0 and "Set FABLEWIRE_MODEL" in result.stdout
    assert not list(tmp_path.iterdir())


def test_the_second_looks_test_is_shown(fablewire, scripted_model):
    assert "failed the test for a second look" in fablewire("doctor", **scripted_model.env).stdout
    right = {f"s{n}": answer for n, (*_, answer) in enumerate(second_look.TEST, 1)}
    scripted_model.script = lambda r: right if r.shape == "SecondLook" else plain_script(r)
    assert "passed the test for a second look" in fablewire("doctor", **scripted_model.env).stdout


def test_the_test_for_a_judge_is_shown(fablewire, scripted_model):
    env = scripted_model.env | {"FABLEWIRE_JUDGE": "auto"}
    said = " ".join(fablewire("doctor", **env).stdout.split())
    assert "failed the test for a judge. It missed two" in said and "`when_player`" in said
    scripted_model.script = lambda request: as_a_judge(request) or plain_script(request)
    assert "passed the test for a judge" in fablewire("doctor", **env).stdout


@pytest.mark.parametrize(
    ("slots", "said"), [(1, "FABLEWIRE_MODEL_SLOTS=1"), (3, "takes 3 calls"), (20, "or more")]
)
def test_it_finds_how_many_calls_the_server_takes_at_once(fablewire, slots, said):
    def script(request):
        if "Count from" not in request.text:
            return plain_script(request)
        if counting() >= slots:
            return "1, 2"
        return Reply(chunks=["1", 0.5, ", 2", 0.5, ", 3", 0.5, ", 4", 0.5, ", 5"])

    def counting():
        return sum("Count from" in each.text for each in server.requests)

    with SmallServer(script, slots=slots) as server:
        assert said in fablewire("doctor", "--slots", **server.env).stdout


def test_a_misspelt_setting_is_pointed_out(fablewire):
    result = fablewire("doctor", FABLEWIRE_MODLE_URL="x")
    assert "Did you mean FABLEWIRE_MODEL_URL?" in result.stdout


def test_each_service_is_tried_with_its_own_model_schemas_and_limits(fablewire, scripted_model):
    others = {"FABLEWIRE_POLISH_MODEL": "editor", "FABLEWIRE_MODERATION_URL": scripted_model.url}
    result = fablewire("doctor", "--window", **scripted_model.env, **others)
    assert result.exit_code == 0, result.stdout
    asked = {(r.body["model"], r.shape, r.max_tokens) for r in scripted_model.requests}
    assert asked > {
        ("scripted", "Discovery", 250),
        ("scripted", None, 600),
        ("scripted", "SceneChanges", 2000),
    }
    assert any(model == "editor" and shape and limit == 1500 for model, shape, limit in asked)
    assert result.stdout.count("read a prompt of") == 2
    assert scripted_model.moderated


@pytest.mark.parametrize(
    ("script", "advice", "count"),
    [
        (lambda r: Reply(status=401, error=KEY), "FABLEWIRE_MODEL_KEY", 1),
        (lambda r: "No JSON here.", "JSON", 3),
        (lambda r: Reply(plain_script(r), usage=(2048, 5)), "dropped the rest in silence", 1),
    ],
)
def test_a_fault_in_the_model_comes_with_what_to_mend(
    fablewire, scripted_model, script, advice, count
):
    scripted_model.script = script
    result = fablewire("doctor", "--window", **scripted_model.env)
    assert [advice in fault for fault in faults(result)] == [True] * count
    assert result.exit_code == 1 and KEY not in result.output


@pytest.mark.parametrize(
    ("server", "note"),
    [
        ("DeepSeek", "refused the schema of SceneChanges"),
        ("One that ignores schemas", "ignores schemas"),
        ("OpenAI", "FABLEWIRE_REASONING_EFFORT"),
        ("Ollama", "FABLEWIRE_CONTEXT_TOKENS=4096"),
        ("vLLM", "reasoning parser"),
    ],
)
def test_what_works_only_by_a_fallback_is_noted(fablewire, scripted_model, server, note):
    scripted_model.script, scripted_model.provider = storyteller, PROVIDERS[server]
    result = fablewire("doctor", **scripted_model.env)
    assert result.exit_code == 0 and note in result.stdout, result.stdout


@pytest.mark.parametrize("well_formed", [True, False])
def test_every_server_is_tried_and_its_setting_named(fablewire, well_formed):
    schemes = {"DATABASE": "postgresql", "AMQP": "amqp", "REDIS": "redis"}
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        rest = f"://ana:hunter2@127.0.0.1:{unused.getsockname()[1]}/0"
        urls = {
            f"FABLEWIRE_{name}_URL": (scheme if well_formed else "gopher") + rest
            for name, scheme in schemes.items()
        }
        result = fablewire("doctor", **urls)
    assert result.exit_code == 1 and "hunter2" not in result.output
    assert all(name in fault for name, fault in zip(urls, faults(result), strict=True))


@pytest.mark.parametrize("greeting", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\x01" * 64])
def test_another_kind_of_server_at_the_address_is_a_fault(fablewire, greeting):
    class Stranger(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(greeting)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Stranger) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        at = f"127.0.0.1:{server.server_address[1]}"
        urls = {"MODEL": f"http://{at}", "AMQP": f"amqp://{at}", "REDIS": f"redis://{at}"}
        try:
            env = {f"FABLEWIRE_{name}_URL": url for name, url in urls.items()}
            result = fablewire("doctor", FABLEWIRE_MODEL="any", **env)
        finally:
            server.shutdown()
    assert len(faults(result)) == 3


@pytest.mark.parametrize(
    "env",
    [
        {"FABLEWIRE_MODEL_URL": "127.0.0.1:1"},
        {"FABLEWIRE_MODEL_URL": "http://127.0.0.1:port"},
        {"FABLEWIRE_MODEL_KEY": "“sk-pasted”"},
    ],
)
def test_a_mistyped_url_or_key_names_its_setting(fablewire, scripted_model, env):
    result = fablewire("doctor", **scripted_model.env | env)
    assert result.exit_code == 1 and next(iter(env)) in result.output
    assert "sk-pasted" not in result.output


def test_a_database_from_a_later_release_is_a_fault(fablewire, tmp_path):
    with closing(sqlite3.connect(tmp_path / "fablewire.db")) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    [fault] = faults(fablewire("doctor", FABLEWIRE_DATA_DIR=str(tmp_path)))
    assert "upgrade Fablewire" in fault


def test_a_data_folder_that_is_a_file_is_a_fault(fablewire, tmp_path):
    (tmp_path / ".fablewire").touch()
    [fault] = faults(fablewire("doctor"))
    assert "FABLEWIRE_DATA_DIR" in fault


def test_dead_letters_need_a_broker_and_a_choice(fablewire):
    listed = fablewire("dead-letters", "list")
    assert listed.exit_code == 1 and "FABLEWIRE_AMQP_URL" in listed.stderr
    assert fablewire("dead-letters", "discard").exit_code == 2
