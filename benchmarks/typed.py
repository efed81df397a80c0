"""Scores the matching of typed lines to choices, with no model and with the one that is set.

    python -m benchmarks.typed [--misses] CASES.json

The file is a list of `{situation, offered, typed, means}`, where `means` is the index of the
offered choice that the line takes, or null. Each case is played through the gateway as a story of
one scene, so a line meets the word rules, the narrator's prompt and memory's check as in a game.
"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from benchmarks.table import row
from fablewire.shared.process.logs import configure_logs
from fablewire.shared.settings import Settings
from tests.support.game import Play, running_game


class Case(BaseModel):
    situation: str
    offered: tuple[str, ...] = Field(min_length=1)
    typed: str
    means: int | None

    @model_validator(mode="after")
    def _means_what_is_offered(self) -> Self:
        if self.means not in (None, *range(len(self.offered))):
            raise ValueError("`means` is not an index of `offered`")
        return self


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
    while turn["status"] == "open":
        await asyncio.sleep(0.05)
        turn = await play.get(f"/turns/{turn['id']}")
    return turn


def verdict(means: int | None, taken: int | None) -> str:
    if means is None:
        return "null left" if taken is None else "null matched"
    return "missed" if taken is None else "right" if taken == means else "wrong"


async def score(cases: list[Case], settings: Settings, *, misses: bool = False) -> Counter[str]:
    """A turn that fails takes no choice. It is scored so, and also counted as `failed`."""
    counts: Counter[str] = Counter()
    with TemporaryDirectory() as folder:
        # Only the model is the user's: no deployment of theirs is touched.
        own: dict[str, object] = dict.fromkeys(("amqp_url", "redis_url", "database_url", "api_key"))
        own |= {"data_dir": Path(folder), "embedding_model": "none", "starts_per_minute": 0}
        own |= {"prefetch": 0, "polish_model": "none", "enable_fact_extraction": False}
        async with running_game(settings.model_copy(update=own)) as game:
            story_id = None
            for case in cases:
                # One title keeps the start of every prompt the same, for a server to cache.
                story_id = await game.upload(story_of(case, "A Scene"), replacing=story_id)
                play = await game.start(story_id)
                offered = play.turn["choices"]
                assert tuple(each["label"] for each in offered) == case.offered, offered
                turn = await answer_to(case.typed, play)
                numbers = {each["id"]: number for number, each in enumerate(offered)}
                taken = numbers.get(turn["action"].get("choice_id"))
                counts[verdict(case.means, taken)] += 1
                counts["failed"] += turn["status"] != "complete"
                if misses and taken != case.means:
                    label = "nothing" if taken is None else repr(case.offered[taken])
                    print(f"{verdict(case.means, taken)}: {case.typed!r} took {label}", flush=True)
    return counts


def figures(counts: Counter[str]) -> str:
    meant = counts["right"] + counts["wrong"] + counts["missed"]
    nulls = counts["null matched"] + counts["null left"]
    return (
        f"{counts['right']} right, {counts['wrong']} wrong, {counts['missed']} missed of {meant}; "
        f"{counts['null matched']} of {nulls} nulls matched; {counts['failed']} turns failed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each line that was misjudged")
    options = parser.parse_args()
    try:
        cases = TypeAdapter(list[Case]).validate_json(options.cases.read_bytes())
    except (OSError, ValidationError) as error:
        parser.error(f"{options.cases}: {error}")
    configure_logs("error", "benchmark")
    settings = Settings()
    judges = {"no model": settings.model_copy(update={"narrator_model": "none"})}
    if model := settings.model_for("narrator"):
        judges[model] = settings
    for name, each in judges.items():
        counts = asyncio.run(score(cases, each, misses=options.misses))
        row(f"Typed choices, with {name}", figures(counts))


if __name__ == "__main__":
    main()
