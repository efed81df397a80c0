"""Scores the reading of prose into canon, by the extractor's model if one is set, or else by rule.

    python -m benchmarks.extraction [--misses] [--only ID...] [PASSAGES.json or PASSAGES.yaml]

Natural prose goes through the gateway, and is scored by the world that it leaves. With no model
set, its recorded right replies and false entries are also replayed. Plain passages are scored
change by change. All labels and replies are model-written, so the replay is an upper bound.
"""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import row
from fablewire.shared.model.client import open_model
from fablewire.shared.process.logs import configure_logs
from fablewire.shared.settings import Settings
from tests.support.model import ScriptedModel
from tests.support.scoring import prose
from tests.support.scoring.extraction import PASSAGES, evaluate, table


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part} of {whole})" if whole else "-"


def reaches(counts: tuple[int, int], target: float) -> bool:
    return counts[0] >= target * counts[1]


async def natural(
    path: Path, settings: Settings, options: argparse.Namespace, replay: prose.Replay | None = None
) -> list[prose.Score]:
    with TemporaryDirectory() as folder:
        # Only the model is the user's: no deployment of theirs is touched.
        own = dict.fromkeys(("amqp_url", "redis_url", "database_url", "api_key"))
        own |= {"data_dir": Path(folder), "embedding_model": "none", "starts_per_minute": 0}
        scored = prose.score_passages(
            path, settings.model_copy(update=own), only=options.only, replay=replay
        )
        scores = []
        async for each in scored:
            scores.append(each)
            if each.extraction["status"] == "skipped":
                print(f"{each.passage['id']}: skipped. {each.extraction['reason']}")
            missed = each.missed if replay is None or replay.right else []
            if options.misses and (missed or each.wrong):
                print(f"{each.passage['id']}: wrong {sorted(each.wrong)}, missed {missed}")
    return scores


def figures(scores: list[prose.Score]) -> str:
    return f"recall {share(*prose.recall(scores))}, precision {share(*prose.precision(scores))}"


async def replayed(path: Path, options: argparse.Namespace) -> None:
    async def run(*, right: bool) -> list[prose.Score]:
        with ScriptedModel(replay := prose.Replay(right=right)) as model:
            settings = model.settings(_env_file=None, second_look="always", moderation_url=None)
            return await natural(path, settings, options, replay)

    scores = await run(right=True)
    met = reaches(prose.recall(scores), 0.93) and reaches(prose.precision(scores), 0.95)
    row("Natural prose, right replies confirmed", figures(scores), "0.93, 0.95", met)
    for language in dict.fromkeys(each.passage["language"] for each in scores):
        own = [each for each in scores if each.passage["language"] == language]
        met = reaches(prose.recall(own), 0.85) and reaches(prose.precision(own), 0.85)
        row(f"The same, in {language}", figures(own), "0.85", met)
    scores = await run(right=False)
    lasting = prose.irreversible(scores)
    kept = [key for each in scores for key in each.wrong if not key.startswith(("claim", "text"))]
    figure = f"{len(lasting)} deaths or usings-up, {len(kept)} false changes of place or state"
    row("Natural prose, false entries denied", figure, "no death or using-up", not lasting)


async def plain(path: Path, settings: Settings, options: argparse.Namespace, reader: str) -> None:
    model = open_model(settings, "extractor")
    try:
        outcomes = await evaluate(path, model, settings)
    finally:
        if model:
            await model.close()
    for each in outcomes:
        if options.misses and (each.expected != each.found or each.skipped):
            print(" ".join(each.text.split()))
            wrong, missed = sorted(each.found - each.expected), sorted(each.expected - each.found)
            print(f"    {each.skipped or f'wrong: {wrong}  missed: {missed}'}")
    skipped = sum(each.skipped is not None for each in outcomes)
    print(f"{len(outcomes)} plain passages, {skipped} skipped\n{table(outcomes)}")
    right = sum(len(each.expected & each.found) for each in outcomes)
    found, labels = (sum(len(getattr(o, part)) for o in outcomes) for part in ("found", "expected"))
    figure = f"recall {share(right, labels)}, precision {share(right, found)}"
    row(f"Plain passages, read by {reader}", figure)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("passages", nargs="?", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing change")
    parser.add_argument("--only", nargs="+", type=int, default=(), help="these natural passages")
    options = parser.parse_args()
    configure_logs("error", "benchmark")
    settings = Settings()
    model = settings.model_for("extractor")
    both = [prose.WEIR_HOUSE] if options.only else [prose.WEIR_HOUSE, PASSAGES]
    for path in [options.passages] if options.passages else both:
        if path.suffix != ".json":
            await plain(path, settings, options, model or "rule")
            continue
        scores = await natural(path, settings, options)
        right, made = prose.precision(scores)
        false = f"{made - right} false, {len(prose.irreversible(scores))} of them for good"
        row(f"Natural prose, read by {model or 'rule'}", f"{figures(scores)}; {false}")
        if not model:
            await replayed(path, options)


if __name__ == "__main__":
    asyncio.run(main())
