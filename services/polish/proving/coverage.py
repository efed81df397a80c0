"""What some player can come to, and so what nobody can."""

from collections import defaultdict
from collections.abc import Iterator

from fablewire.polish.codes import Code
from fablewire.polish.proving.flow import Edge, Mark
from fablewire.polish.proving.lifetimes import tests_in
from fablewire.polish.proving.search import Search, Visit
from fablewire.polish.proving.states import States
from fablewire.polish.story import Story, label_key
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.domain.expressions import Slot, Words
from fablewire.shared.domain.playbook import Beat, Choice, Option

_Part = tuple[str, str]
"""Its kind, which is a beat's role or "path", and its id."""


class Coverage:
    def __init__(self, search: Search, story: Story) -> None:
        self._search, self._story, self._playbook = search, story, search.playbook
        self._reached: set[_Part] = set()
        self._visited: set[str] = set()
        self._branches: dict[tuple[_Part, Slot, bool], bool] = defaultdict(bool)
        """Whether each side of a condition in braces is ever read."""
        self._twins: dict[tuple[_Part, _Part], str] = {}

    def note(self, visit: Visit) -> None:
        for node, states in visit.reached.items():
            self._visited.update(self._playbook.passage(node.passage).beats)
            offered: dict[str, list[tuple[_Part, States]]] = defaultdict(list)
            for edge in visit.graph[node]:
                if not (takers := states & self._search.guard(edge)).satisfiable():
                    continue
                self._note_steps(edge, states)
                if edge.by and edge.kind == "choice":
                    part, label = self._part(edge.by), edge.by.label
                    self._note_words(part, self._playbook.words.get(label, ()), takers)
                    for other, theirs in offered[label_key(label)]:
                        if (takers & theirs).satisfiable():
                            self._twins[other, part] = label
                    offered[label_key(label)].append((part, takers))
                self._search.space.spend()

    def diagnostics(self) -> Iterator[Diagnostic]:
        playbook, where = self._playbook, self._story.where
        for (one, other), label in self._twins.items():
            message = f'{one[0]} "{one[1]}" and {other[0]} "{other[1]}" can both be offered as '
            yield Code.SAME_LABEL.at(where(*other), f'{message}"{label}".')
        for option in playbook.options:
            if ("option", option.id) not in self._reached:
                message = f'no player can take option "{option.id}": {self._why_not(option)}.'
                yield Code.NEVER_TAKEN.at(where("option", option.id), message).but(node=option.id)
        parts = [
            *(("hub", hub.id) for hub in playbook.hubs),
            *(("path", path.id) for fork in self._story.forks for path in fork.paths),
            *(
                ("beat", b.id)
                for b in playbook.beats
                if b.ending or (b.if_ and b.id in self._visited)
            ),
        ]
        for kind, key in (part for part in parts if part not in self._reached):
            what = "the ending" if kind == "beat" and playbook.beat(key).ending else kind
            message = f'no player reaches {what} "{key}".'
            yield Code.NEVER_REACHED.at(where(kind, key), message).but(node=key)
        for ((kind, key), slot, side), is_read in self._branches.items():
            if not is_read:
                message = f'in {kind} "{key}", `{slot.value}` is never {str(side).lower()}, so '
                found = Code.NEVER_REACHED.at(
                    where(kind, key), f"{message}some words are never read."
                )
                yield found.but(node=key)

    def _why_not(self, option: Option) -> str:
        owner = ("hub", option.hub) if option.hub else ("beat", option.beat or "")
        if owner[1] and owner not in self._reached:
            return f'nobody reaches {owner[0]} "{owner[1]}"'
        return f"it is never open with `{option.if_}`" if option.if_ else "the story moves on first"

    def _part(self, way: Option | Choice) -> _Part:
        if isinstance(way, Option):
            return "option", way.id
        return (
            ("path", way.grants[0])
            if way.grants
            else ("beat", self._playbook.passage(way.to).beats[0])
        )

    def _note_steps(self, edge: Edge, states: States) -> None:
        search, told = self._search, [step for step in edge.steps if isinstance(step, Beat)]
        self._reached.update((beat.role, beat.id) for beat in told)
        self._reached.update(("path", step.name) for step in edge.steps if isinstance(step, Mark))
        if tests_in(self._playbook, *(text for b in told for text in (b.summary, b.text))):
            states = search.may_take(edge, states)
            for step in edge.steps:
                states = search.space.after(step, states, search.carried[edge.source.passage])
                if isinstance(step, Beat):
                    for text in (step.summary, step.text or ""):
                        words = self._playbook.words.get(text, ())
                        self._note_words((step.role, step.id), words, states)

    def _note_words(self, part: _Part, words: Words, states: States) -> None:
        for slot in words:
            if isinstance(slot, Slot) and slot.either:
                holds = self._search.space.where(slot.value)
                for side, branch in zip((True, False), slot.either, strict=True):
                    readers = states & (holds if side else ~holds)
                    if branch:
                        self._branches[part, slot, side] |= readers.satisfiable()
                    if readers.satisfiable():
                        self._note_words(part, branch, readers)
