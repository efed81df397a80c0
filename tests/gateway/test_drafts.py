"""Checking a draft, and finding a route."""

import asyncio
import json
import subprocess
import time

import pytest
import yaml

from fablewire.examples import bundled_stories
from fablewire.polish import drafts as drafts_module
from fablewire.polish.compiler import compile_story
from fablewire.polish.passes.passages.plan import Options
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.process.workers import Stopped, Workers
from tests.support.game import FERRY, body, refused
from tests.support.model import until

STUCK = """\
title: Stuck
state: {coins: {start: 1, max: 1}}
beats:
  - id: dock
    text: A dock.
    until: coins > 0
    options:
      - {id: spend, choice: Spend, do: coins -= 1}
  - {id: away, text: Away.}
"""


def check(game, source, **params):
    return game.http.post("/v1/drafts/check", content=source, params=params)


async def test_it_finds_what_polish_would_and_stores_nothing(game):
    source = FERRY.read_bytes()
    found, polished = body(await check(game, source)), compile_story(source)
    assert Playbook.model_validate(found["playbook"]) == polished.but(warnings=())
    assert [each["message"] for each in found["diagnostics"]] == [
        each.message for each in polished.warnings
    ]

    found = body(await check(game, STUCK.replace("\n", "\r\n").encode("utf-16")))
    assert [(each["code"], each["line"]) for each in found["diagnostics"]] == [("FW501", 4)]
    assert found["complete"] and found["playbook"]["title"] == "Stuck"
    assert {(each["kind"], each["id"], each["line"]) for each in found["declarations"]} == {
        *(
            ("variable", "coins", 2),
            ("beat", "dock", 4),
            ("option", "spend", 8),
            ("beat", "away", 9),
        )
    }

    for broken in (b"", b"title: [", STUCK.replace("coins > 0", "coin > 0")):
        found = body(await check(game, broken))
        assert found["diagnostics"][0]["severity"] == "error" and found["playbook"] is None
    assert "8 MiB" in refused(await check(game, b" " * (STORY_BYTES + 1)), 413, "too_large")
    assert body(await game.http.get("/v1/stories"))["stories"] == []


@pytest.mark.slow
def test_a_draft_that_breaks_off_gets_a_verdict():
    lines = next(iter(bundled_stories().values())).read_bytes().splitlines(keepends=True)
    drafts = [STUCK.encode()[:n] for n in range(len(STUCK))]
    for draft in drafts + [b"".join(lines[:n]) for n in range(0, len(lines), 50)]:
        found = json.loads(drafts_module.check(draft, Options(), b"{}", lambda _: None))
        assert found["playbook"] or found["diagnostics"][0]["severity"] == "error"


async def test_costly_drafts_hold_up_no_upload_and_can_still_be_played(game, monkeypatch):
    begun, time_is_up = asyncio.Semaphore(0), asyncio.Event()

    async def never_finishing(function, *arguments, report):
        function(*arguments, report)
        begun.release()
        await time_is_up.wait()
        raise Stopped("took too long")

    monkeypatch.setattr(drafts_module._WORKERS, "run", never_finishing)
    costly = [asyncio.create_task(check(game, STUCK)) for _ in range(drafts_module.AT_ONCE)]
    for _ in costly:
        await begun.acquire()
    for turned_away in await asyncio.gather(*(check(game, STUCK) for _ in range(8))):
        refused(turned_away, 429, "busy")
        assert turned_away.headers["retry-after"] == "1"
    await game.start(await game.upload(FERRY))

    time_is_up.set()
    for found in map(body, [*await asyncio.gather(*costly), await check(game, STUCK)]):
        assert not found["complete"] and found["playbook"]["title"] == "Stuck"


async def test_hanging_up_kills_the_workers_and_makes_room(game, monkeypatch):
    pool, started = Workers(drafts_module._WORKERS.limits, most=drafts_module.AT_ONCE), []
    run, popen = pool.run, subprocess.Popen
    monkeypatch.setattr(drafts_module, "_WORKERS", pool)
    search = f"/v1/stories/{await game.upload(FERRY)}/route"
    with monkeypatch.context() as slow:
        slow.setattr(pool, "run", lambda *_, report: run(time.sleep, 60))
        slow.setattr(subprocess, "Popen", lambda *a, **k: started.append(p := popen(*a, **k)) or p)
        callers = [
            asyncio.create_task(check(game, STUCK)) for _ in range(drafts_module.AT_ONCE - 1)
        ]
        callers.append(asyncio.create_task(game.http.post(search, json={"goal": {"hub": "any"}})))
        await until(lambda: len(started) == len(callers))
        refused(await check(game, STUCK), 429, "busy")
        for caller in callers:
            caller.cancel()
        await until(lambda: all(each.returncode for each in started), 5)
    assert body(await check(game, STUCK))["complete"]


async def test_a_route_is_found_in_a_draft_a_version_and_a_playthrough(game):
    first = STUCK.replace("coins > 0", "true")
    story = await game.upload(yaml.safe_load(first))
    play = await game.start(story)
    newer = first.replace("do: coins -= 1", "if: coins > 1")
    body(await game.http.put(f"/v1/stories/{story}", content=newer, params={"wait": True}))
    asked = {"goal": {"options": ["spend"]}}
    draft = asked | {"playbook": body(await check(game, STUCK))["playbook"]}
    moves = [
        {"kind": "opening", "id": "", "rolls": []},
        {"kind": "take", "id": "spend", "rolls": []},
    ]
    for path, sent in (
        ("/v1/drafts/route", draft),
        (f"/v1/stories/{story}/route?version=1", asked),
        (f"/v1/playthroughs/{play.id}/route", asked),
    ):
        assert body(await game.http.post(path, json=sent)) == {"outcome": "found", "moves": moves}
    newest = await game.http.post(f"/v1/stories/{story}/route", json=asked)
    assert body(newest) == {"outcome": "no_route", "moves": []}
    half_a_character = rb'{"goal": {"hub": "\ud800"}}'
    garbled = await game.http.post(f"/v1/stories/{story}/route", content=half_a_character)
    refused(garbled, 422, "invalid_request")


async def test_a_request_for_a_route_that_makes_no_sense_is_refused_with_its_cause(game):
    playbook = body(await check(game, STUCK))["playbook"]
    routines = playbook["program"]["routines"]
    first, *others = routines["stop:passage::dock"]
    among_offers = [first, {"step": "count", "name": "spend"}, *others]
    counting = {"routines": routines | {"stop:passage::dock": among_offers}}
    for change, code, cause in (
        ({"goal": {"hub": "attic"}}, "unknown_goal", 'no hub "attic"'),
        ({"goal": {"hub": "a", "way": "b"}}, "invalid_request", "exactly one"),
        ({"traced": [{"kind": "set", "id": "coins"}]}, "invalid_request", "`value`"),
        ({"playbook": {}}, "invalid_request", "playbook.title"),
        ({"playbook": playbook | {"state": {}}}, "invalid_playbook", '"coins"'),
        ({"playbook": playbook | {"program": counting}}, "unsearchable", "cannot follow"),
    ):
        sent = {"goal": {"options": ["spend"]}, "playbook": playbook} | change
        assert cause in refused(await game.http.post("/v1/drafts/route", json=sent), 422, code)


async def test_a_search_that_is_stopped_gives_its_best_route_or_says_that_it_gave_up(
    game, monkeypatch
):
    async def stopped(function, *arguments, report):
        if outcome == "found":
            function(*arguments, report)
        raise Stopped("took too long")

    sent = {"goal": {"options": ["spend"]}, "playbook": body(await check(game, STUCK))["playbook"]}
    monkeypatch.setattr(drafts_module._WORKERS, "run", stopped)
    for outcome in ("found", "gave_up"):
        assert body(await game.http.post("/v1/drafts/route", json=sent))["outcome"] == outcome


async def test_an_editor_is_answered_about_names_in_broken_text(game):
    files = {"a.ink": "INCLUDE b.ink\r\n😀 -> hall\r\n{", "b.ink": "== hall\n== inn\n"}

    def assist(**asked):
        request = {"files": files, "line": 2, "column": 8, **asked}
        return game.http.post("/v1/drafts/assist", json=request)

    found = body(await assist(ask="rename", name="porch"))
    assert [(*each["span"].values(), each["text"]) for each in found["edits"]] == [
        ("a.ink", 2, 7, 2, 11, "porch"),
        ("b.ink", 1, 4, 1, 8, "porch"),
    ]
    assert "already" in refused(await assist(ask="rename", name="inn"), 422, "cannot_rename")
    assert "c.ink" in refused(await assist(ask="outline", file="c.ink"), 422, "invalid_request")
    refused(await assist(ask="outline", files={}), 422, "invalid_request")
