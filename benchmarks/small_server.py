"""What a typed turn costs on a server whose wait is the part of the prompt that it has not seen.

    python -m benchmarks.small_server [--real | --url URL --model NAME] [--turns N] [--pause S]

The first example is played by typing, with a choice after every fifth line. Unseen tokens are
counted at four characters each, over 30 typed turns, by a stand-in with a prefix cache and no
reading ahead. First words are timed with extraction on and one slot, some seconds after the last
turn, against a plain chat that has the same server to itself: on such a stand-in, and then on
llama.cpp with SmolLM2-360M-Instruct. A turn that fails counts as an endless wait.
"""

import argparse
import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from itertools import count, cycle, islice
from math import inf
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.players import Player, Timing, TurnFailed, client, streamed, turn
from benchmarks.stand_in import embedded_game, playing_with
from benchmarks.table import row
from fablewire.examples import bundled_stories
from tests.real_model.llama import llama_server
from tests.support.game import Game
from tests.support.model import NAME, Reply, Request, plain_script
from tests.support.small_server import SmallServer

LINES = (
    "I take a slow breath and look about me.",
    "I ask how long the clock has been wrong.",
    "I check my own watch.",
    "I listen to what people are saying.",
    "I ask who is in charge here.",
    "I write a few lines in my notebook.",
    "I remark on the weather.",
    "I try to remember what I was told about this town.",
    "I brush the dust from my coat.",
    "I ask whether the trains run on time.",
    "I say nothing for a moment.",
)
REPLY_TOKENS = 80
_told = count()


def script(request: Request) -> Reply:
    if request.wants_json:
        return Reply(plain_script(request), delay=0.02)
    prose = " ".join(f"Cloud {next(_told)} drifts over the roofs of the town." for _ in range(7))
    return Reply(prose, delay=0.02, interval=0.001)


async def typed_turns(game: Game, turns: int, pause: float) -> AsyncIterator[Timing]:
    story = await game.upload(bundled_stories()["eleven-minutes-slow"])
    game.http.timeout = 1000
    author = await game.start(story)
    async with AsyncExitStack() as stack:
        player = await Player.listening(stack, game, author)
        for number, line in enumerate(islice(cycle(LINES), turns), 1):
            await (asyncio.sleep(pause) if pause else author.settled())
            try:
                yield await turn(player, {"kind": "text", "text": line})
            except TurnFailed:
                yield Timing(first_word=inf)
            if number % 5 == 0 and number < turns:
                await (asyncio.sleep(pause) if pause else author.settled())
                await turn(player, {"kind": "choice", "choice_id": player.turn["choices"][0]["id"]})


async def unseen_tokens() -> None:
    with SmallServer(script, slots=8, remembers=64) as server:
        async with embedded_game(playing_with(server.url, prefetch=0)) as (game, _):
            async for _ in typed_turns(game, 30, pause=0):
                pass
    typed = [
        each.unseen or 0
        for each in server.requests
        if not each.wants_json
        and len(each.messages) > 1
        and any(line in each.messages[-1]["content"] for line in LINES)
    ]
    figure = f"{median(typed):.0f} (mean {mean(typed):.0f}, of {len(typed)})"
    row("Unseen tokens in a typed turn's prompt, median", figure, "200", median(typed) <= 200)


async def plain_chat(url: str, model: str, turns: int) -> list[float]:
    messages, waits = [{"role": "system", "content": "You narrate an interactive story."}], []
    asked = {"model": model, "stream": True, "max_tokens": REPLY_TOKENS, "messages": messages}
    # llama.cpp closes a connection after a stream, and does not say that it will.
    async with client(f"{url}/", Connection="close") as http:
        for line in islice(cycle(LINES), turns + 1):
            messages.append({"role": "user", "content": line})
            began, reply = time.perf_counter(), ""
            async with http.post("chat/completions", json=asked) as response:
                async for chunk in streamed(response):
                    if text := chunk["choices"][0]["delta"].get("content"):
                        waits += [] if reply else [time.perf_counter() - began]
                        reply += text
            messages.append({"role": "assistant", "content": reply})
    return waits[1:]


async def first_words(
    name: str, url: str, turns: int, pause: float, target: float | None, model: str = NAME
) -> None:
    patient = {"first_token_seconds": 600, "wait_seconds": 900, "turn_deadline_seconds": 900}
    own = {"model_slots": 1, "prefetch": 0, "narrator_max_tokens": REPLY_TOKENS}
    own |= {"narrator_model": model, "extractor_model": model}
    plain = median(await plain_chat(url, model, turns))
    async with embedded_game(playing_with(url, **own, **patient)) as (game, _):
        waits = [timing.first_word async for timing in typed_turns(game, turns, pause)]
    print("First words, in seconds:", *(f"{wait:.2f}" for wait in waits))
    ratio = median(waits) / plain
    figure = f"{ratio:.1f} ({median(waits):.2f} s to {plain:.2f} s; {waits.count(inf)} failed)"
    what = f"First word on {name}, {pause:g} s after the last turn, median"
    row(what, figure, str(target or ""), target and ratio <= target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--real", action="store_true", help="time it only on llama.cpp")
    parser.add_argument("--url", help="time it on this OpenAI-compatible server")
    parser.add_argument("--model", default=NAME, help="the model's name at that server")
    parser.add_argument("--turns", type=int, default=9, help="typed turns to time")
    parser.add_argument("--pause", type=float, help="seconds between turns")
    options = parser.parse_args()
    turns, pause = options.turns, options.pause
    if options.url:
        url = options.url.rstrip("/")
        uvloop.run(first_words(options.model, url, turns, pause or 15, 3, options.model))
        return
    if not options.real:
        uvloop.run(unseen_tokens())
        with SmallServer(script, slots=1, reads=130) as server:
            name = "a stand-in that reads 130 tokens a second"
            uvloop.run(first_words(name, server.url, turns, pause or 5, None))
    with TemporaryDirectory() as folder, llama_server(Path(folder), window=8192) as url:
        uvloop.run(first_words("llama.cpp", url, turns, pause or 15, 3))


if __name__ == "__main__":
    main()
