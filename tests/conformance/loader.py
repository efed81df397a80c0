"""The conformance cases: what every statement of the play rule must do, as data.

The rule stands in Python, in JavaScript and in each export. A file in `cases/` has a `story`, and
`plays` of it by name. A play is a list of steps, of which the first is the opening. Each later one
makes one move:

    choose: LABEL               takes what is offered under that label
    hidden: ID                  sets off a hidden option
    set: {NAME: VALUE}          the game sets its variables
    canon: {TEST(ID): BOOL}     canon changes between turns, and nothing is told

`dice` are the rolls of that move, in order, and all must be used. What must come of it is in:

    prose       the lines told, by default none
    offers      the labels on offer, in order, by default none
    values      the variables that changed. All others must be as they were
    ending      its title, if the story ends

`keeps_canon: true` marks a story whose own effects and places answer its tests of canon.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from fablewire.polish.compiler import compile_story

FOLDER = Path(__file__).parent / "cases"
_MOVES = ("choose", "hidden", "set", "canon")
_SEEN = {"prose": [], "offers": [], "values": {}, "ending": None}


@dataclass(frozen=True)
class Play:
    case: str
    name: str

    def __str__(self):
        return f"{self.case}: {self.name}"

    @property
    def playbook(self):
        return _playbook(self.case)

    @property
    def keeps_canon(self):
        return _case(self.case).get("keeps_canon", False)

    @property
    def moves(self):
        """As JSON, each with its `dice`. The first, the opening, has nothing else."""
        return [
            {"dice": step.get("dice", []), **{key: step[key] for key in _MOVES if key in step}}
            for step in self._steps
        ]

    @property
    def expected(self):
        """For each move, its `prose`, `offers` and `ending`, and the `values` of all variables."""
        values, seen = {name: each.start for name, each in self.playbook.state.items()}, []
        for step in self._steps:
            values = values | step.get("values", {})
            seen.append({key: step.get(key, _SEEN[key]) for key in _SEEN} | {"values": values})
        return seen

    @property
    def _steps(self):
        steps = _case(self.case)["plays"][self.name]
        for number, step in enumerate(steps):
            assert step.keys() <= {*_MOVES, *_SEEN, "dice"}, step
            assert len(step.keys() & _MOVES) == bool(number), step
        return steps


def plays():
    cases = sorted(path.stem for path in FOLDER.glob("*.yaml"))
    return [Play(case, name) for case in cases for name in _case(case)["plays"]]


@cache
def _case(case):
    return yaml.safe_load((FOLDER / f"{case}.yaml").read_text(encoding="utf-8"))


@cache
def _playbook(case):
    return compile_story(json.dumps({"title": case, **_case(case)["story"]}).encode(), name=case)
