"""Who is where, and who carries what: bAbI tasks 1, 2 and 8 through the gateway, with no model.

    FABLEWIRE_CORPUS=DIR python -m benchmarks.babi [--stories N] [--sentence-a-scene]

The tasks (Weston et al., 2015) are read from DIR/state. Each story is a playthrough, its statements
are posted as scenes, and each question is answered from the world.
"""

import argparse
import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import row
from fablewire.shared.process.logs import configure_logs
from fablewire.shared.settings import Settings
from tests.support.game import running_game
from tests.support.scoring.babi import TASKS, score, stories


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stories", type=int, help="only the first so many of each task")
    parser.add_argument("--sentence-a-scene", action="store_true")
    options = parser.parse_args()
    if not (corpus := os.environ.get("FABLEWIRE_CORPUS")):
        parser.error("set FABLEWIRE_CORPUS to a folder that has the tasks in state/")
    configure_logs("error", "benchmark")
    with TemporaryDirectory() as folder:
        # Nothing is taken from the environment, so no model or deployment is touched.
        settings = Settings.model_construct(data_dir=Path(folder), embedding_model="none")
        async with running_game(settings) as game:
            for task in TASKS:
                told = list(stories(Path(corpus), task))[: options.stories]
                right, asked = await score(game, told, sentence_a_scene=options.sentence_a_scene)
                row(
                    f"bAbI task {task}, no model",
                    f"{right:,} of {asked:,}",
                    "99%",
                    right >= 0.99 * asked,
                )


if __name__ == "__main__":
    asyncio.run(main())
