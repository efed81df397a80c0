"""Typed lines whose meanings are known, and the score of what was made of them."""

from collections import Counter
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, Field, TypeAdapter, model_validator


class Case(BaseModel):
    situation: str
    offered: tuple[str, ...] = Field(min_length=1)
    typed: str
    means: int | None
    kind: str = "line"

    @model_validator(mode="after")
    def _means_what_is_offered(self) -> Self:
        if self.means not in (None, *range(len(self.offered))):
            raise ValueError("`means` is not an index of `offered`")
        return self


def read_cases(path: Path) -> list[Case]:
    """A JSON list of cases, or YAML scenes as in `tests/cases/suggestions.yaml`."""
    if path.suffix != ".yaml":
        return TypeAdapter(list[Case]).validate_json(path.read_bytes())
    cases = []
    for scene in yaml.safe_load(path.read_bytes()):
        situation, offered = scene.pop("situation"), scene.pop("offered")
        groups = [("paraphrase", n, lines) for n, lines in enumerate(offered.values())]
        groups += [(kind, None, lines) for kind, lines in scene.items()]
        cases += (
            Case(situation=situation, offered=tuple(offered), typed=line, means=means, kind=kind)
            for kind, means, lines in groups
            for line in lines
        )
    return cases


class Score(dict[str, Counter[str]]):
    """For each kind of line, how many had each outcome."""

    def add(self, case: Case, taken: int | None, suggested: int | None) -> str:
        how, place = ("suggested", suggested) if taken is None else ("taken", taken)
        rightly = "rightly" if place == case.means else "wrongly"
        outcome = "left" if place is None else f"{how} {rightly}"
        self.setdefault(case.kind, Counter())[outcome] += 1
        return outcome

    def share(self, kind: str, outcome: str) -> float:
        return self[kind][outcome] / self[kind].total()
