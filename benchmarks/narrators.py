"""Turns a second with three narrators, against one, when each is capped in calls to the model.

    python -m benchmarks.narrators

The stack is docker-compose.yml's. The stand-in model takes 300 ms to its first token and then
writes 100 tokens at 50 a second. Each player acts again as soon as a turn ends, so the narrators
are never short of work. Extraction is on and prefetch is off.
"""

import asyncio
import time

from benchmarks.table import row
from tests.support.game import FERRY, Game
from tests.support.model import NAME, ScriptedModel, paced_script
from tests.support.stack import Stack, open_stack

CALLS_AT_ONCE = 4
PLAYERS = 24
ROUNDS = 12
TARGET = 2.7


async def turns_a_second(stack: Stack, narrators: int) -> float:
    # Turns end in waves, one for each slot, so whole waves are timed, after the openings.
    timed, ends = narrators * CALLS_AT_ONCE * ROUNDS, []

    async def keep_playing(game: Game, story_id: str) -> None:
        play = await game.start(story_id)
        while len(ends) <= PLAYERS + timed:
            ends.append(time.monotonic())
            turn = await play.say("I listen to the water.")
            assert turn["status"] == "complete", turn
        await play.settled()

    async with Game(stack.gateways[0], stack.api_key) as game:
        story_id = await game.upload(FERRY)
        await asyncio.gather(*(keep_playing(game, story_id) for _ in range(PLAYERS)))
    return timed / (ends[PLAYERS + timed] - ends[PLAYERS])


def main() -> None:
    script, rates = paced_script(first_token=0.3, tokens=100, rate=50), {}
    with open_stack() as stack, ScriptedModel(script, host=stack.model_host, record=False) as model:
        for narrators in (1, 3):
            stack.deploy(
                {"narrator": narrators},
                model=NAME,
                model_url=model.url,
                model_concurrency=CALLS_AT_ONCE,
                prefetch=0,
            )
            rates[narrators] = asyncio.run(turns_a_second(stack, narrators))
            print(f"narrators: {narrators}  turns a second: {rates[narrators]:.2f}", flush=True)
        ratio = rates[3] / rates[1]
        figure = f"{ratio:.2f} ({rates[3]:.2f} to {rates[1]:.2f} turns a second)"
        row(f"Three narrators over one, on {stack.kind}", figure, str(TARGET), ratio >= TARGET)


if __name__ == "__main__":
    main()
