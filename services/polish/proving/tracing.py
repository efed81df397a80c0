"""A route as the map plays it.

The search takes canon to be free to say anything. Here it follows the story's own scenes and
effects, and any other answer is a move of its own, which supposes that free play brought it about.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice, zip_longest
from typing import Final, NamedTuple

from fablewire.polish.proving.parts import Part, told_by
from fablewire.shared.api.routes import RouteMove
from fablewire.shared.diagnostics import RouteStep
from fablewire.shared.plot.expressions import CANON_TESTS, Expression
from fablewire.shared.plot.game import Game, PlayedTurn
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK, Stage, Tell
from fablewire.shared.plot.staging import canon_says, scene_at

CanonTest = tuple[str, str]
"""Such as ("carrying", "key")."""

_MOST_SUPPOSITIONS_TRIED: Final = 64


class Waypoint(NamedTuple):
    """Where a route stands after one of its moves."""

    game: Game
    supposed: Mapping[CanonTest, bool]
    move: RouteMove | None = None
    """None before the opening."""
    seen: frozenset[Part] = frozenset()
    is_aided: bool = False
    """The move was not an offered choice."""

    def says(self, test: CanonTest) -> bool:
        return self.supposed.get(test, _as_told(self.game, test))


Trace = Sequence[Waypoint]
"""It starts before the opening."""


def canon_tests(playbook: Playbook) -> dict[CanonTest, Expression]:
    leaves = (each for each in playbook.expressions if each.op in CANON_TESTS)
    return {(each.op, str(each.value)): each for each in leaves}


def retraced(playbook: Playbook, moves: Iterable[RouteMove]) -> Trace:
    """Makes the moves for as long as they are possible."""
    trace = [Waypoint(Game.new(playbook), {})]
    for move in moves:
        if not (following := _made(trace[-1], move)):
            break
        trace.append(following)
    return trace


def followed(at: Waypoint, steps: Sequence[RouteStep], tests: Iterable[CanonTest]) -> Trace:
    """What follows a waypoint on a route that the search found, as far as it can be played."""
    spelt = {
        f"{'' if so else 'not '}{op}({key})": ((op, key), so)
        for op, key in tests
        for so in (True, False)
    }
    trace = [at]
    for step, following in zip_longest(steps, steps[1:]):
        # What the next step needs also decides where this one comes to rest.
        needs = dict(map(spelt.__getitem__, (*(following.canon if following else ()), *step.canon)))
        for move in _moves_of(step, trace[-1].game):
            if not (more := _supposing_least(trace[-1], move, needs)):
                return trace[1:]
            trace += more
    return trace[1:]


def _moves_of(step: RouteStep, game: Game) -> list[RouteMove]:
    """On the map, a number that free play moves is set as the game would set it."""
    if step.kind == "set" or step.kind == "free":
        values = step.moved or {step.id: (game.position.values | step.changed)[step.id]}
        return [RouteMove(kind="set", id=k, value=v, rolls=step.rolls) for k, v in values.items()]
    kind = step.kind if step.kind == "opening" or step.kind == "enter" else "take"
    return [RouteMove(kind=kind, id=step.id, rolls=step.rolls)]


def _supposing_least(at: Waypoint, move: RouteMove, needs: Mapping[CanonTest, bool]) -> Trace:
    """The move, after as few suppositions as make it come out as it would with all that it needs.
    Failing that, after as few as make it possible."""
    if not needs:
        return list(filter(None, [_made(at, move)]))
    wanted = _made(at._replace(supposed={**at.supposed, **needs}), move)
    some = (each for size in range(len(needs) + 1) for each in combinations(needs, size))
    unmet = tuple(test for test in needs if at.says(test) != needs[test])
    possible: Trace = []
    for turned in chain(islice(some, _MOST_SUPPOSITIONS_TRIED), [unmet]):
        trace: list[Waypoint | None] = [at]
        for each in (*(_turning(at, test) for test in turned), move):
            trace.append(trace[-1] and _made(trace[-1], each))
        if last := trace[-1]:
            if wanted and last.game.position == wanted.game.position:
                return list(filter(None, trace[1:]))
            possible = possible or list(filter(None, trace[1:]))
    return possible


def _turning(at: Waypoint, test: CanonTest) -> RouteMove:
    return RouteMove(kind="suppose", test=test[0], id=test[1], value=not at.says(test))


def _made(at: Waypoint, move: RouteMove) -> Waypoint | None:
    """None if the move is not possible there."""
    with suppress(StoryFault):
        return _played(at, move)
    return None


def _played(at: Waypoint, move: RouteMove) -> Waypoint | None:
    game, supposed, faces, rolls = at.game, at.supposed, iter(move.rolls), list[int]()

    def roll(sides: int) -> int:
        rolls.append(min(sides, next(faces, 1)))
        return rolls[-1]

    def canon(leaf: Expression) -> bool | None:
        return supposed.get((leaf.op, str(leaf.value)))

    if (move.kind == "opening") != (at.move is None):
        return None
    outlook, turn = game.turn(canon=canon).look(), game.turn(roll, canon)
    is_hidden = {offer.id: offer.hidden for offer in outlook.offers}
    is_hidden |= {game.playbook.program.read_on: False} if outlook.is_due else {}
    variable = game.playbook.state.get(move.id)
    if outlook.ending:
        return None
    if move.kind == "opening":
        turn.begin()
    elif move.kind == "take" and move.id in is_hidden:
        turn.take(move.id)
    elif move.kind == "enter" and move.id in game.playbook.program.entries:
        turn.enter(move.id)
    elif move.kind == "suppose":
        test, so = (str(move.test), move.id), bool(move.value)
        others = {key: answer for key, answer in supposed.items() if key != test}
        supposed = others if so == _as_told(game, test) else others | {test: so}
    elif move.kind == "set" and variable and (variable.is_settable or variable.free):
        if move.value is None or not variable.admits(move.value):
            return None
        turn.set({move.id: move.value})
    else:
        return None
    is_aided = is_hidden[move.id] if move.kind == "take" else move.kind in ("set", "suppose")
    seen = frozenset(_seen_in(turn, game, move))
    return Waypoint(turn.game, supposed, move.but(rolls=tuple(rolls)), seen, is_aided)


def _as_told(game: Game, test: CanonTest) -> bool:
    return canon_says(game.world, scene_at(game.playbook, game.position), *test)


def _seen_in(turn: PlayedTurn, before: Game, move: RouteMove) -> Iterator[Part]:
    playbook, here = before.playbook, before.position.passage or ""
    chosen = [way for way in playbook.exits(here) if move.kind == "take" and way.id == move.id]
    if move.kind == "take" and move.id.startswith(INK):
        yield Part("choice", move.id.partition("#")[0])
    for step in turn.performed:
        if isinstance(step, Tell):
            yield from told_by(playbook, step)
        elif isinstance(step, Stage) and step.move == "enter":
            unchosen = (way for way in playbook.exits(here) if way.to == step.id and not way.grants)
            yield from (Part("choice", way.id) for way in chosen or unchosen)
            here, chosen = step.id, []
