"""The tokens that a turn sends to the model, as a ratio to an earlier commit's.

    python -m benchmarks.tokens [--against COMMIT] [--players N] [--turns N] [--only WAY...]

With default settings, so replies are prepared, four players play the first example from its opening
for 40 turns or to an ending. They wait after each turn until the server has done all that it will.
Every call counts, with its schema, at four characters to a token. The stand-in model writes 100
words a turn. As a reader it passes the test for a second look, finds no changes, and sums each
passage up, in other words than the passage's for one in four. It needs git.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import uvloop

from benchmarks.players import CHOICE_EVERY, typed
from benchmarks.stand_in import BASELINE, embedded_game, example_story, playing_with, source_of
from benchmarks.table import row
from fablewire.extractor.model.second_look import TEST
from fablewire.narrator.exam import LINES
from tests.support.game import Play
from tests.support.model import Reply, Request, ScriptedModel, paced_script, plain_script

QUIET_SECONDS = 0.5
UNTAKEN = "replies never taken"


def in_step(turns: int, chance: Random) -> list[bool]:
    return [number % CHOICE_EVERY == 0 for number in range(1, turns + 1)]


def at_random(turns: int, chance: Random) -> list[bool]:
    return chance.sample(in_step(turns, chance), turns)


def always(turns: int, chance: Random) -> list[bool]:
    return [True] * turns


def in_fixed_text() -> dict:
    story = example_story()
    for beat in story["beats"]:
        beat.setdefault("text", beat.get("summary"))
    return story


class Way(NamedTuple):
    name: str
    chooses: Callable[[int, Random], list[bool]]
    """Which of so many turns are choices."""
    story: Callable[[], dict] = example_story
    target: float | None = None


WAYS = {
    "step": Way("every fourth a choice", in_step, target=0.55),
    "random": Way("a quarter of them choices, at random", at_random, target=0.55),
    "choices": Way("only choices", always),
    "fixed": Way("only choices, and every beat fixed text", always, in_fixed_text),
}


def capable_model() -> Callable[[Request], Reply]:
    writer, told, read = paced_script(0, 100, 1), count(), count()
    known = {statement: is_true for _, statement, is_true in TEST}

    def script(request: Request) -> Reply:
        if request.shape == "SceneChanges":
            first = " ".join(request.text.rpartition("Sentences:\n1. ")[2].split()[:8])
            return Reply({"changes": [], "event": first if next(read) % 4 else "Little happened."})
        if request.shape == "SecondLook":
            asked = request.text.partition("Statements:\n")[2].splitlines()
            answers = (known.get(line.partition("): ")[2], True) for line in asked)
            return Reply(dict(zip(request.schema["properties"], answers, strict=False)))
        if request.wants_json:
            return Reply(plain_script(request))
        # No two replies are alike, as no two of a real model's are.
        return Reply(writer(request).text.replace("drifts", f"{next(told)}0"), chunk_size=10_000)

    return script


@dataclass
class Cost:
    turns: int = 0
    choices: int = 0
    prepared: int = 0
    calls: int = 0
    tokens: Counter[str] = field(default_factory=Counter)

    def add_call(self, request: Request) -> None:
        asked = request.body.get("response_format")
        schema = len(json.dumps(asked, separators=(",", ":"))) // 4 if asked else 0
        purpose = {"SceneChanges": "extraction", "SecondLook": "second looks"}.get(request.shape)
        if "running summary" in request.messages[0]["content"]:
            purpose = "summaries"
        if any(line in request.text for line in LINES):
            purpose = "the test for a judge"
        self.tokens[purpose or UNTAKEN] += len(request.text) // 4 + 1
        self.tokens["schemas"] += schema
        self.calls += 1

    def add_turn(self, turn: dict) -> None:
        self.tokens["narration"] += turn["usage"]["prompt_tokens"]
        self.tokens[UNTAKEN] -= turn["usage"]["prompt_tokens"]
        self.turns += 1
        self.choices += turn["action"]["kind"] == "choice"
        self.prepared += turn["prepared"]

    @property
    def sent(self) -> float:
        return self.tokens.total() / self.turns

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {n / self.turns:.0f}" for name, n in self.tokens.most_common())
        return (
            f"{self.sent:.0f} tokens ({parts}) in {self.calls / self.turns:.2f} calls; "
            f"{self.prepared} of {self.choices} choices were prepared"
        )


async def once_quiet(model: ScriptedModel, plays: list[Play]) -> None:
    await asyncio.gather(*(play.settled(120) for play in plays))
    seen = None
    while seen != len(model.requests) or model.in_flight:
        seen = len(model.requests)
        await asyncio.sleep(QUIET_SECONDS)


async def measure(source: Path, way: Way, options: argparse.Namespace) -> Cost:
    cost, chances = Cost(), [Random(seed) for seed in range(options.players)]
    plans = [way.chooses(options.turns, chance) for chance in chances]
    with ScriptedModel(capable_model()) as model:
        async with embedded_game(playing_with(model.url), source) as (game, _):
            story_id = await game.upload(way.story())
            plays = [await game.start(story_id) for _ in chances]
            for play in plays:
                cost.add_turn(play.turn)
            await once_quiet(model, plays)
            for number in range(options.turns):
                for play, plan, chance in zip(plays, plans, chances, strict=True):
                    if choices := play.turn["choices"]:
                        choice = {"kind": "choice", "choice_id": chance.choice(choices)["id"]}
                        cost.add_turn(await play.act(**choice if plan[number] else typed()))
                await once_quiet(model, plays)
                if all(play.turn["ending"] for play in plays):
                    break
    for request in model.requests:
        cost.add_call(request)
    return cost


async def measure_each(sources: list[Path], way: Way, options: argparse.Namespace) -> list[Cost]:
    return await asyncio.gather(*(measure(source, way, options) for source in sources))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", default=BASELINE, metavar="COMMIT", help="or none")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--turns", type=int, default=40)
    parser.add_argument("--only", nargs="+", choices=WAYS, default=WAYS, help="ways of playing")
    options = parser.parse_args()
    commits = [None] if options.against == "none" else [None, options.against]
    with ExitStack() as stack:
        sources = [stack.enter_context(source_of(commit)) for commit in commits]
        for way in map(WAYS.get, options.only):
            ours, *others = costs = uvloop.run(measure_each(sources, way, options))
            for commit, cost in zip(commits, costs, strict=True):
                print(f"{way.name}, a turn of {commit or 'this checkout'}: {cost}", flush=True)
            for theirs in others:
                ratio = ours.sent / theirs.sent
                figure = f"{ratio:.2f} ({ours.sent:,.0f} to {theirs.sent:,.0f})"
                what = f"Tokens sent for a turn, {way.name}, against {options.against}"
                row(what, figure, str(way.target or ""), way.target and ratio <= way.target)


if __name__ == "__main__":
    main()
