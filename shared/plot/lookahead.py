"""What a program may yet do, worked out without playing it."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Final

from fablewire.shared.plot.expressions import CANON_TESTS, Expression, conjuncts
from fablewire.shared.plot.playbook import Beat, Playbook
from fablewire.shared.plot.position import Frame, Position, Waiting
from fablewire.shared.plot.program import (
    ASIDES,
    Branch,
    Draw,
    Instruction,
    OfferChoice,
    Program,
    Tell,
)
from fablewire.shared.plot.staging import as_beat

Answers = frozenset[tuple[str, str, bool]]
"""Tests of canon, each with what it must have said: ("alive", "bram", True)."""

_Place = tuple[str, int]
_NOTHING: Final = Answers()
_LAST: Final = frozenset(("jump", "return", "stop", "end", "fail"))
"""Play never goes on to the step that is written after one of these."""


def yet_to_tell(playbook: Playbook, position: Position) -> Iterator[Beat]:
    """The beats, options, hubs and tags that no decision has ruled out, nearest first."""
    if playbook.beats or playbook.options or playbook.hubs or playbook.program.has_tags:
        steps = steps_ahead(playbook, position)
        yield from filter(None, (told_by(playbook, step) for step in steps))


def told_by(playbook: Playbook, step: Instruction) -> Beat | None:
    if isinstance(step, Tell) and step.part in ("beat", "option", "hub"):
        return playbook.part(step.part, step.id)
    return as_beat(step)


def steps_ahead(playbook: Playbook, position: Position) -> Iterator[Instruction]:
    return (step for step, _ in guarded_steps(playbook, position))


def guarded_steps(playbook: Playbook, position: Position) -> Iterator[tuple[Instruction, Answers]]:
    """Each with what canon must say on the way to it. A step comes again if another way is found
    that asks less."""
    if position.routine is None:
        return
    program, held = playbook.program, set(position.flags)
    barred = {
        flag
        for dilemma in playbook.dilemmas
        if any(path.id in held for path in dilemma.paths)
        for path in dilemma.paths
        for flag in (path.id, *path.flags)
    } - held
    asked: dict[_Place, Answers] = {}
    due = deque[_Place]()

    def may_hold(test: Expression | None) -> bool:
        return not any(
            (each.op == "holds" and each.value in barred)
            or (each.op == "not" and each.args[0].op == "took" and took(each.args[0]))
            for each in conjuncts(test)
        )

    def took(leaf: Expression) -> bool:
        return position.took(str(leaf.value))

    def reach(place: _Place, answers: Answers) -> None:
        known = asked.get(place)
        if place[0] in program.routines and (known is None or not known <= answers):
            asked[place] = answers if known is None else known & answers
            due.append(place)

    for place, answers in _starts(playbook, position):
        reach(place, answers)
    while due:
        routine, first = place = due.popleft()
        code, ways = program.code(routine), {first: asked[place]}
        for number in range(first, len(code)):
            if number not in ways:
                continue
            (step, following, otherwise), answers = code[number], ways[number]
            if type(step) is Branch:
                if may_hold(step.if_):
                    _join(ways, following, answers | implied(playbook, step.if_))
                _join(ways, otherwise, answers | implied(playbook, step.if_, False))
            elif step.step not in _LAST:
                _join(ways, following, answers)
            if type(step) is Draw:
                step = step.but(cards=tuple(card for card in step.cards if may_hold(card.if_)))
                for card in step.cards:
                    reach((card.to, 0), answers | implied(playbook, card.if_))
                reach((step.empty, 0), answers)
            elif type(step) is OfferChoice:
                if not may_hold(step.if_):
                    continue
                reach((step.to, 0), answers | implied(playbook, step.if_))
            else:
                for name in program.destinations(routine)[number]:
                    reach((name, 0), answers)
            yield step, answers


def _join(ways: dict[int, Answers], number: int, answers: Answers) -> None:
    ways[number] = ways[number] & answers if number in ways else answers


def implied(playbook: Playbook, test: Expression | None, truth: bool = True) -> Answers:
    """What canon must have said, for a condition to come out so."""
    if test is None or not playbook.reads_canon:
        return _NOTHING
    if test.op in CANON_TESTS:
        return frozenset([(test.op, str(test.value), truth)])
    if test.op == "not":
        return implied(playbook, test.args[0], not truth)
    if test.op not in ("and", "or"):
        return _NOTHING
    args = (x for x in test.args if test.op == "or" or not _goes_without_saying(playbook, x))
    parts = [implied(playbook, each, truth) for each in args]
    is_of_all = (test.op == "and") == truth
    return (Answers.union if is_of_all else Answers.intersection)(*parts or [_NOTHING])


def _goes_without_saying(playbook: Playbook, test: Expression) -> bool:
    """Nobody who is still playing has taken an option that ends the story."""
    taken = test.args[0] if test.op == "not" else test
    option = playbook.option(str(taken.value)) if taken.op == "took" else None
    return bool(option and option.ending and taken is not test)


def _starts(playbook: Playbook, position: Position) -> Iterator[tuple[_Place, Answers]]:
    program = playbook.program
    for waiting in filter(None, (position, position.beneath)):
        yield from _from_its_offers(playbook, waiting)
        here = Frame(routine=waiting.routine or "", step=waiting.step, locals=waiting.locals)
        callers = [*waiting.stack, *(frame for each in waiting.offers for frame in each.stack)]
        yield (here.routine, here.step), _NOTHING
        yield from ((place, _NOTHING) for place in _after(program, callers))
        for frame in (here, *callers):
            live = frame.locals if frame.step else program.live_locals.get(frame.routine, ())
            yield from (((str(frame.locals.get(name)), 0), _NOTHING) for name in sorted(live))
    # A script's variables may hold diverts.
    held = (program.variables | position.variables).values()
    names = [*program.entries.values(), *(each for each in held if isinstance(each, str)), ASIDES]
    yield from (((name, 0), _NOTHING) for name in names)


def _from_its_offers(playbook: Playbook, waiting: Waiting) -> Iterator[tuple[_Place, Answers]]:
    """Their conditions guard them only if another choice would be left when they lapse."""
    offers = playbook.program.offers
    made = [
        (each, offers[key]) for each in waiting.offers if (key := each.offer or each.id) in offers
    ]
    may_lapse = any(not (step.hidden or step.id in playbook.lapsing) for _, step in made)
    for offer, step in made:
        answers = implied(playbook, step.if_) if may_lapse else _NOTHING
        yield from (((str(name), 0), answers) for name in (step.to, *offer.locals.values()))


def _after(program: Program, callers: Iterable[Frame]) -> Iterator[_Place]:
    for frame in (each for each in callers if each.routine in program.routines):
        for call in program.code(frame.routine)[frame.step : frame.step + 1]:
            yield frame.routine, call.next
