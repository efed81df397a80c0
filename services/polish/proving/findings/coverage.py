"""What nobody can come to. It has a budget of its own, and running out of that refuses no story."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Final, NamedTuple

from oxidd.util import DDMemoryError

from fablewire.polish.codes import Code, Line, quoted
from fablewire.polish.proving.closure import advance
from fablewire.polish.proving.findings import unread
from fablewire.polish.proving.findings.sightings import Sighting, goal_of, sightings
from fablewire.polish.proving.model.graph import Edge, OverBudget
from fablewire.polish.proving.parts import Part
from fablewire.polish.proving.random_play import stumbled_on
from fablewire.polish.proving.reach import Reach
from fablewire.polish.proving.routes import Astray, walked
from fablewire.polish.story import Story, label_key
from fablewire.shared.diagnostics import Diagnostic, RouteStep
from fablewire.shared.plot.expressions import Expression, Slot, Words, denied, is_blank
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.playbook import Option
from fablewire.shared.plot.program import Draw

MOST_WORK: Final = 4_000_000
_FOR_EACH_EDGE: Final = 400
_FIRST_ALLOWANCE: Final = 60_000
"""For each question, so that a hard one does not keep the rest from being asked."""
_MOST_NAMED: Final = 10


class _Branch(NamedTuple):
    """One side of a condition in braces."""

    part: Part
    slot: Slot
    side: bool
    within: "_Branch | None"

    @property
    def given(self) -> list[tuple[Expression, bool]]:
        return [*(self.within.given if self.within else ()), (self.slot.value, self.side)]


class _Twins(NamedTuple):
    one: Part
    other: Part
    label: str


class _NoCard(NamedTuple):
    deck: str


_Question = Part | _Branch | _Twins | _NoCard | unread.Piece


def _subject(question: Part | _Branch | _Twins | _NoCard) -> tuple[str, str]:
    if isinstance(question, _NoCard):
        return "deck", question.deck
    return question if isinstance(question, Part) else question[0]


class Coverage:
    def __init__(self, reach: Reach, story: Story) -> None:
        self._reach, self._system, self._story = reach, reach.system, story
        self._playbook = playbook = reach.system.playbook
        seen = sightings(self._system)
        ruled = (
            beat for beat in playbook.beats if beat.ending or beat.if_ or self._has_words(beat.id)
        )
        parts = [
            *(Part("option", option.id) for option in playbook.options),
            *(Part("hub", hub.id) for hub in playbook.hubs),
            *(Part("path", path.id) for fork in story.forks for path in fork.paths),
            *(Part("beat", beat.id) for beat in ruled if beat.role != "residue_beat"),
            *(Part("beat", option.beat) for option in playbook.options if option.beat),
            *(Part("passage", each.id) for each in playbook.passages if self._has_ifs(each.beats)),
        ]
        self._questions: dict[_Question, list[Sighting]] = {part: seen[part] for part in parts}
        for part, own in list(seen.items()):
            self._ask_of_words(part, own)
        self._ask_of_labels()
        for edge in self._system.flow.edges:
            if isinstance(edge.decides, Draw) and edge.kind == "forced":
                self._questions.setdefault(_NoCard(edge.decides.id), []).append(Sighting(edge))
        self._pieces = unread.pieces(playbook.program.steps, self._system.flow.edges)
        self._questions.update(self._pieces.items())
        self._answers: dict[_Question, bool] = {}

    def decide(self, is_brief: bool) -> None:
        space = self._system.space
        more = _FOR_EACH_EDGE * len(self._system.flow.edges)
        budget = MOST_WORK // 4 if is_brief else MOST_WORK + more
        until = space.work + budget
        space.renew_budget()
        with suppress(OverBudget, DDMemoryError):
            advance(space, self._reach.playing, budget // 2)
            allowance = _FIRST_ALLOWANCE
            while left := [each for each in self._questions if each not in self._answers]:
                for question in left:
                    self._decide(question, max(0, min(allowance, until - space.work)))
                if allowance == _FIRST_ALLOWANCE and not is_brief:
                    self._play_at_random()
                if space.work >= until and allowance <= 0:
                    return
                allowance = allowance * 4 if space.work < until else 0

    def diagnostics(self) -> Iterator[Diagnostic]:
        where = self._story.where
        read = {piece: self._answers[piece] for piece in self._pieces if piece in self._answers}
        yield from unread.warnings(self._reach, self._pieces, read)
        for question, is_reached in self._in_order():
            if isinstance(question, _Twins) and is_reached:
                one, other, label = question
                message = f'{one.kind} "{one.id}" and {other.kind} "{other.id}" can both be offered'
                yield Code.SAME_LABEL.at(where(*other), f'{message} as "{label}".')
            elif isinstance(question, _NoCard) and is_reached:
                yield self._empty(question)
            elif isinstance(question, Part) and not is_reached:
                yield from self._unreached(question)
            elif isinstance(question, _Branch) and not is_reached:
                (kind, key), slot, side, within = question
                if self._answers.get(within or question.part):
                    message = f'in {kind} "{key}", `{slot.value}` is never {str(side).lower()}, so '
                    place = self._story.place_of_words(where(kind, key), question.given)
                    found = Code.NEVER_REACHED.at(place, f"{message}some words are never read.")
                    yield found.but(node=key)

    def undecided(self) -> Iterator[Diagnostic]:
        lines = [piece for piece in sorted(self._pieces) if piece not in self._answers]
        if lines:
            more = f", or {len(lines) - 1:,} more pieces of text" if lines[1:] else ""
            message = f"it is undecided whether a player can read this{more}."
            yield Code.UNDECIDED.at(Line.at(lines[0].line, lines[0].column, lines[0].file), message)
        asked = (each for each in self._questions if not isinstance(each, unread.Piece))
        left = (each for each in asked if each not in self._answers)
        parts = list(dict.fromkeys(map(_subject, left)))
        if parts:
            more = f" and {len(parts) - _MOST_NAMED:,} more" if parts[_MOST_NAMED:] else ""
            names = quoted(key for _, key in parts[:_MOST_NAMED])
            message = f"it is undecided whether a player can read all of {names}{more}."
            yield Code.UNDECIDED.at(self._story.where(*parts[0]), message)

    def _play_at_random(self) -> None:
        left = {q for q in self._questions if isinstance(q, Part) and q not in self._answers}
        for seen, _ in stumbled_on(Game.new(self._playbook), left):
            self._answers.update(dict.fromkeys(seen, True))

    def _in_order(self) -> Iterator[tuple[_Question, bool]]:
        return ((each, self._answers[each]) for each in self._questions if each in self._answers)

    def _decide(self, question: _Question, allowance: int) -> None:
        reach, seen = self._reach, self._questions[question]
        known = (each for each in seen if each.edge.source in reach.known.sets)
        if any(reach.has_met(goal_of(self._system, [each])[0]) for each in known):
            self._answers[question] = True
            return
        goal, in_play = goal_of(self._system, seen)
        if (answer := reach.reaches(goal, allowance, in_play=in_play)) is not None:
            self._answers[question] = answer

    def _empty(self, question: _NoCard) -> Diagnostic:
        goal, in_play = goal_of(self._system, self._questions[question])
        steps: list[RouteStep] = []
        with suppress(Astray, OverBudget, DDMemoryError):
            steps = walked(self._reach, goal, goal, in_play).replay(Game.new(self._playbook)).steps
        message = f'deck "{question.deck}" can be drawn from when it has no card to give.'
        where, route = self._story.where("deck", question.deck), (s.label for s in steps[1:])
        return Code.EMPTY_DECK.at(where, message, "", route).but(
            node=question.deck, steps=tuple(steps)
        )

    def _unreached(self, part: Part) -> Iterator[Diagnostic]:
        playbook, where = self._playbook, self._story.where(*part)
        if part.kind == "option" and (option := playbook.option(part.id)):
            message = f'no player can take option "{part.id}": {self._why_not(option)}.'
            yield Code.NEVER_TAKEN.at(where, message).but(node=part.id)
            return
        if part.kind == "hub" and part.id in playbook.cards:
            message = f'no player draws card "{part.id}".'
            yield Code.NEVER_REACHED.at(where, message).but(node=part.id)
            return
        what: str = part.kind if part.kind in ("hub", "path") else ""
        if part.kind == "beat" and playbook.beat(part.id).ending:
            what = "the ending"
        elif part.kind == "beat" and playbook.beat(part.id).if_:
            homes = (each for each in playbook.passages if part.id in each.beats)
            what = "beat" * any(
                self._answers.get(Part("passage", each.id), False) for each in homes
            )
        if what:
            message = f'no player reaches {what} "{part.id}".'
            yield Code.NEVER_REACHED.at(where, message).but(node=part.id)

    def _why_not(self, option: Option) -> str:
        owner = Part("hub", option.hub) if option.hub else Part("beat", option.beat or "")
        if self._answers.get(owner) is False:
            return f'nobody reaches {owner.kind} "{owner.id}"'
        return f"it is never open with `{option.if_}`" if option.if_ else "the story moves on first"

    def _has_words(self, key: str) -> bool:
        beat = self._playbook.beat(key)
        return not self._playbook.words.keys().isdisjoint((beat.summary, beat.text))

    def _has_ifs(self, beats: Sequence[str]) -> bool:
        return any(self._playbook.beat(key).if_ for key in beats)

    def _ask_of_words(self, part: Part, seen: list[Sighting]) -> None:
        playbook, texts = self._playbook, set[str | None]()
        if (
            part.kind == "choice"
            and part.id not in playbook.cards
            and playbook.words
            and playbook.program.offers[part.id].label is None
        ):
            part, texts = self._offered(seen[0].edge), {playbook.label(part.id)}
        elif part.kind in ("beat", "option", "hub"):
            told = playbook.part(part.kind, part.id)
            texts = {told.summary, told.text}
        for text in sorted(text for text in texts if text and text in playbook.words):
            self._ask_of_branches(part, playbook.words[text], seen, None)

    def _ask_of_branches(
        self, part: Part, words: Words, seen: list[Sighting], within: _Branch | None
    ) -> None:
        for slot in (slot for slot in words if isinstance(slot, Slot) and slot.either):
            for side, branch in zip((True, False), slot.either or (), strict=True):
                if not is_blank(branch):
                    test: Expression = slot.value if side else denied(slot.value)
                    readers = [each._replace(given=(*each.given, test)) for each in seen]
                    question = _Branch(part, slot, side, within)
                    self._questions.setdefault(question, []).extend(readers)
                    self._ask_of_branches(part, branch, readers, question)

    def _ask_of_labels(self) -> None:
        for node in (node for component in self._system.flow.components for node in component):
            alike: dict[str, list[tuple[Edge, str]]] = defaultdict(list)
            for edge in node.edges:
                if (
                    edge.offer
                    and edge.offer.label is None
                    and edge.kind == "choice"
                    and node.offers
                ):
                    label = self._playbook.label(edge.offer.id)
                    alike[label_key(label)].append((edge, label))
            for (one, _), (other, label) in (
                p for own in alike.values() for p in combinations(own, 2)
            ):
                twins = _Twins(self._offered(one), self._offered(other), label)
                both = Sighting(one, 0, (*one.guard, *other.guard))
                self._questions.setdefault(twins, []).append(both)

    def _offered(self, edge: Edge) -> Part:
        key = edge.offer.id if edge.offer else ""
        if self._playbook.option(key):
            return Part("option", key)
        way = self._playbook.choice(key)
        first = self._playbook.passage(way.to).beats[0]
        return Part("path", way.grants[0]) if way.grants else Part("beat", first)
