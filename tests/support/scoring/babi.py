"""The bAbI tasks (Weston et al., 2015): reading them, and playing them through the gateway."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.game import Game

TASKS = (1, 2, 8)


@dataclass(frozen=True)
class Question:
    statements: tuple[str, ...]
    """Those made since the question before."""
    text: str
    answer: frozenset[str]


def stories(corpus: Path, task: int) -> Iterator[list[Question]]:
    text = next((corpus / "state").glob(f"qa{task}_*.txt")).read_text(encoding="utf-8")
    for story in re.split(r"(?m)^(?=1 )", text)[1:]:
        questions, statements = [], []
        for line in story.splitlines():
            said, *answer = line.partition(" ")[2].split("\t")
            if answer:
                expected = frozenset(answer[0].split(",")) - {"nothing"}
                questions.append(Question(tuple(statements), said.strip(), expected))
                statements = []
            else:
                statements.append(said)
        yield questions


def story_file(told: Sequence[list[Question]]) -> dict[str, object]:
    """Names the cast, places and things, and says nothing of where anyone is."""
    text = " ".join(s for story in told for question in story for s in question.statements)
    places = set(re.findall(r"to the (\w+)", text))

    def section(names: set[str]) -> dict[str, dict[str, str]]:
        return {name.lower(): {"name": name} for name in sorted(names)}

    return {
        "title": "A day in the house",
        "player": "onlooker",
        "characters": section({"Onlooker", *re.findall(r"[A-Z]\w+", text)}),
        "locations": section(places),
        "objects": section(set(re.findall(r"the (\w+)", text)) - places),
        "beats": [{"id": "day", "summary": "The day begins."}],
    }


def answer(question: str, world: dict) -> frozenset[str]:
    entities = {each["id"]: each for each in (*world["characters"], *world["objects"])}
    if carrier := re.fullmatch(r"What is (\w+) carrying\?", question):
        return frozenset(entities[carrier[1].lower()]["inventory"])
    return frozenset([entities[question.split()[-1].rstrip("?").lower()]["location_id"]])


async def score(
    game: Game, told: Sequence[list[Question]], *, sentence_a_scene: bool = False
) -> tuple[int, int]:
    """How many questions were answered rightly, and how many were asked."""
    story_id, right = await game.upload(story_file(told)), 0
    for story in told:
        play = await game.start(story_id)
        for question in story:
            scenes = question.statements if sentence_a_scene else [" ".join(question.statements)]
            for scene in filter(None, scenes):
                await play.scene(scene)
            right += answer(question.text, await play.world()) == question.answer
    return right, sum(map(len, told))
