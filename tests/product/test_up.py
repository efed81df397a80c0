import os
import socket
import subprocess

import pytest

from fablewire.examples import bundled_stories
from tests.support.commands import FABLEWIRE, up
from tests.support.game import Game, Play, body, eventually, prose
from tests.support.model import Hold, Reply
from tests.support.stagehand import INN

pytestmark = pytest.mark.integration


def run(*arguments, cwd, **settings):
    env = os.environ | {f"FABLEWIRE_{name.upper()}": value for name, value in settings.items()}
    return subprocess.run(
        [FABLEWIRE, *arguments], cwd=cwd, env=env, capture_output=True, text=True, timeout=90
    )


async def test_a_turn_cut_off_by_sigkill_is_finished_once_after_a_restart(tmp_path, scripted_model):
    env = os.environ | {
        "FABLEWIRE_NARRATOR_MODEL": "scripted",
        "FABLEWIRE_MODEL_URL": scripted_model.url,
        "FABLEWIRE_PREFETCH": "0",
    }
    hold = Hold()
    async with up(tmp_path, env, examples=True) as (process, url), Game(url) as game:
        play = await game.start(await game.upload(INN))
        scripted_model.say(Reply(chunks=["Bram lifts the lamp. It ", hold, "gutters."]))
        async with play.listening((await play.get())["last_event_id"]) as events:
            turn = body(
                await play.request("POST", "/turns", {"kind": "text", "text": "I sing."}), 202
            )
            async for event in events:
                if "Bram" in event["data"].get("text", ""):
                    break
        process.kill()
    hold.release()

    scripted_model.say("Bram takes the iron key.")
    async with up(tmp_path, env, examples=True) as (process, url), Game(url) as game:
        play = Play(game, play.id)

        async def told():
            return (await play.get())["head_id"] == turn["id"]

        await eventually(told)
        assert prose(await play.settled()) == "Bram takes the iron key."
        assert [node["id"] for node in (await play.get("/tree"))["turns"]][1:] == [turn["id"]]
        assert len((await play.get("/world/key/history"))["history"]) == 1
        ends = [e for e in await play.events() if e["type"] in ("turn.completed", "turn.failed")]
        assert [each["turn_id"] for each in ends].count(turn["id"]) == 1
        assert [each["type"] for each in await play.events(after=event["id"])] == ["resync"]
        assert [
            each["version"] for each in body(await game.http.get("/v1/stories"))["stories"]
        ] == [1] * (len(bundled_stories()) + 1)
    assert process.returncode == 0


async def test_up_says_that_no_model_is_set_and_keeps_its_folder_to_itself(tmp_path):
    async with up(tmp_path) as (process, _):
        assert b"No model is set" in await process.stdout.readline()
        second = run("up", "--port", "0", cwd=tmp_path)
        refusal = "Another Fablewire is using .fablewire. Stop that one first.\n"
        assert (second.returncode, second.stderr) == (1, refusal)


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "cause"),
    [
        (["up"], {"prefetch": "many"}, 1, "FABLEWIRE_PREFETCH: Input should be a valid integer"),
        (["up", "--port", "0"], {"database_url": "mysql://x/y"}, 1, "FABLEWIRE_DATABASE_URL"),
        (["up", "--port", "0", "--data", "damaged"], {}, 1, "not a database"),
        (["up", "--port", "TAKEN"], {}, 1, "--port"),
        (["serve", "memory"], {}, 1, "Set FABLEWIRE_AMQP_URL"),
        (["serve", "kitchen"], {}, 2, "kitchen"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(tmp_path, arguments, settings, status, cause):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "fablewire.db").write_text("This is a shopping list. " * 100)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = run(*(each.replace("TAKEN", port) for each in arguments), cwd=tmp_path, **settings)
    assert (done.returncode, cause in done.stderr) == (status, True), done.stderr
    assert "Traceback" not in done.stderr
