"""Scores the matching of typed lines to choices, with no model and with the one that is set.

    python -m benchmarks.typed [--misses] CASES

The file is a JSON list of `{situation, offered, typed, means, kind}`, where `means` is the index of
the offered choice that the line takes, or null. It may also be `tests/cases/suggestions.yaml`. Each
case is played through the gateway as a story of one scene, so a line meets the word rules, the
narrator's prompt, the embedding model and memory's check as in a game.
"""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import ValidationError

from benchmarks.table import row
from fablewire.narrator.exam import JUDGE
from fablewire.shared.model import Bill
from fablewire.shared.model.client import open_model
from fablewire.shared.process.backoff import pauses
from fablewire.shared.process.logs import configure_logs
from fablewire.shared.settings import Settings
from tests.support.game import Play, running_game
from tests.support.scoring.typed import Case, Score, read_cases


def story_of(case: Case, title: str) -> dict[str, object]:
    """All of its prose is `text`, so the typed line is all that a model is asked about."""
    options = [
        {"id": f"choice-{number}", "choice": label, "text": "So you do.", "go": "onward"}
        for number, label in enumerate(case.offered)
    ]
    return {
        "title": title,
        "typed_choices": "take",
        "beats": [
            {"id": "scene", "text": case.situation, "options": options},
            # A choice that ends the story would only be suggested.
            {"id": "later", "text": "Time passes."},
            {"id": "end", "choice": "Finish", "text": "It is over."},
        ],
    }


async def answer_to(line: str, play: Play) -> Any:
    """Polls, since a slow model can take longer than the gateway will hold a request."""
    turn = await play.post("/turns", {"kind": "text", "text": line})
    waits = pauses(0.02, 2)
    while turn["status"] == "open":
        await asyncio.sleep(next(waits))
        turn = await play.get(f"/turns/{turn['id']}")
    return turn


async def score(cases: list[Case], settings: Settings, *, misses: bool) -> tuple[Score, int]:
    """Beside the score is the number of turns that failed, which are scored like any other."""
    scored, failed = Score(), 0
    with TemporaryDirectory() as folder:
        # Only the models are the user's: no deployment of theirs is touched.
        own: dict[str, object] = dict.fromkeys(("amqp_url", "redis_url", "database_url", "api_key"))
        own |= {"data_dir": Path(folder), "starts_per_minute": 0, "judge": await judging(settings)}
        own |= {"prefetch": 0, "polish_model": "none", "enable_fact_extraction": False}
        async with running_game(settings.model_copy(update=own)) as game:
            story_id = None
            # This order, and one title, keep the starts of the prompts alike for a server's cache.
            for case in sorted(cases, key=lambda each: each.situation):
                story_id = await game.upload(story_of(case, "A Scene"), replacing=story_id)
                play = await game.start(story_id)
                offered = play.turn["choices"]
                assert tuple(each["label"] for each in offered) == case.offered, offered
                turn = await answer_to(case.typed, play)
                numbers = {each["id"]: number for number, each in enumerate(offered)}
                taken = numbers.get(turn["action"].get("choice_id"))
                suggested = numbers.get((turn.get("suggested") or {}).get("id"))
                outcome = scored.add(case, taken, suggested)
                failed += turn["status"] != "complete"
                if misses and case.means != (place := suggested if taken is None else taken):
                    label = "" if place is None else case.offered[place]
                    print(f"{case.kind}, {outcome}: {case.typed!r} {label}", flush=True)
    return scored, failed


async def judging(settings: Settings) -> str:
    """The model sits its test first. A slow one would still be at it during the first cases."""
    if settings.judge != "auto" or not (model := open_model(settings, "narrator")):
        return settings.judge
    fault = await JUDGE.fault(model, settings, Bill())
    await model.close()
    row(f"{model.name} as a judge", f"failed. {fault}" if fault else "passed")
    return "never" if fault else "always"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each line that was misjudged")
    options = parser.parse_args()
    try:
        cases = read_cases(options.cases)
    except (OSError, ValidationError) as error:
        parser.error(f"{options.cases}: {error}")
    configure_logs("error", "benchmark")
    settings = Settings()
    judges = {"no model": settings.model_copy(update={"narrator_model": "none"})}
    if model := settings.model_for("narrator"):
        judges[model] = settings
    for name, each in judges.items():
        scored, failed = asyncio.run(score(cases, each, misses=options.misses))
        for kind, counts in scored.items():
            outcomes = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
            row(f"With {name}: {kind}", f"of {counts.total()}, {outcomes}")
        row(f"With {name}: failed turns", str(failed))


if __name__ == "__main__":
    main()
