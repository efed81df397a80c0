"""How soon the command answers.

    python -m benchmarks.start_up

`fablewire up` is timed from its launch, in an empty folder, until it lists the examples as
ready. The embedding model is cached. Each figure is the median of five runs.
"""

import asyncio
import subprocess
import time
from statistics import median

from benchmarks.stand_in import EMBEDDINGS, embedded_game
from benchmarks.table import row
from tests.support.commands import FABLEWIRE
from tests.support.game import body


async def main() -> None:
    answers, helps = [], []
    for _ in range(5):
        began = time.perf_counter()
        async with embedded_game({"embedding_model": EMBEDDINGS, "examples": True}) as (game, _):
            stories = body(await game.http.get("/v1/stories"))["stories"]
            assert {story["status"] for story in stories} == {"ready"}
            answers.append(time.perf_counter() - began)
        began = time.perf_counter()
        subprocess.run([FABLEWIRE, "--help"], check=True, capture_output=True)
        helps.append(time.perf_counter() - began)
    first, usage = median(answers), median(helps)
    row("`fablewire up` answers", f"{first:.2f} s", "3 s", first <= 3)
    row("`fablewire --help`", f"{usage:.2f} s", "0.5 s", usage <= 0.5)


if __name__ == "__main__":
    asyncio.run(main())
