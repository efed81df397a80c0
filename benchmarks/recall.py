"""Recall@10 on long conversations, through the gateway.

    FABLEWIRE_CORPUS=DIR python -m benchmarks.recall [--database sqlite postgresql] [--no-cast]

Each file in DIR/recall is `{turns: [{id, text}], questions: [{question, evidence: [id]}]}`. Every
turn is stored as a scene, and a question scores the share of its evidence in the first ten results.
The speakers are the story's cast, so their entities and claims compete for those places too.
"""

import argparse
import asyncio
import os
from pathlib import Path
from statistics import fmean

from benchmarks import databases
from benchmarks.table import row
from fablewire.shared.process.logs import configure_logs
from fablewire.shared.settings import Settings
from tests.support.game import running_game
from tests.support.scoring.recall import TARGET, question_scores

TUNED_ON = {"locomo-26", "locomo-30", "locomo-41"}


async def measure(settings: Settings, paths: list[Path], with_cast: bool) -> dict[str, float]:
    groups: dict[str, list[float]] = {"tuned on": [], "held out": [], "all": []}
    async with running_game(settings) as game:
        for path in paths:
            scores = await question_scores(game, path, with_cast)
            print(f"  {path.stem:12} {fmean(scores):.3f} ({len(scores)} questions)", flush=True)
            groups["tuned on" if path.stem in TUNED_ON else "held out"] += scores
            groups["all"] += scores
    return {name: fmean(scores) for name, scores in groups.items() if scores}


def main() -> None:
    parser = argparse.ArgumentParser(description="Recall@10 on long conversations.")
    databases.add_option(parser)
    parser.add_argument("--cast", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    paths = sorted(Path(os.environ.get("FABLEWIRE_CORPUS", ""), "recall").glob("*.json"))
    if not paths:
        parser.error("FABLEWIRE_CORPUS must name a folder that has recall/*.json")
    configure_logs("warning", "benchmark")
    for kind in options.database:
        with databases.empty_databases(kind) as empty:
            settings = empty()
            print(f"{kind}, embedding model {settings.embedding_model}")
            scores = asyncio.run(measure(settings, paths, options.cast))
        figure = ", ".join(f"{name} {score:.3f}" for name, score in scores.items())
        row(f"Recall@10 on {kind}", figure, str(TARGET), scores["all"] >= TARGET)


if __name__ == "__main__":
    main()
