"""The route that suits an author best, found by asking the one search again and again.

In order of weight, a route should:

1. add only offered choices to what was traced;
2. keep as many of the traced moves as it can;
3. use few hidden options, game variables and suppositions;
4. roll no dice, or else as few as it is easy to find;
5. take the paths that were traced, the earlier first.

Only the first answer is needed. Each later search can improve it, and may give up at no loss.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import islice, pairwise
from typing import Final, NamedTuple

from fablewire.polish.proving.directions import Directions, GaveUp
from fablewire.polish.proving.model.graph import (
    Dealt,
    Edge,
    MovedFreely,
    Operation,
    Rolled,
    SetByGame,
)
from fablewire.polish.proving.parts import Part
from fablewire.polish.proving.reach import Reach
from fablewire.polish.proving.tracing import CanonTest, Trace, Waypoint, canon_tests, followed
from fablewire.shared.plot.program import Assign

_MOST_REPLANS: Final = 8
"""Free play can act only between turns, so a route may have to be found again from halfway."""
_MOST_ERRANDS: Final = 16
_MOST_GAMBLES: Final = 8


class _Wish(NamedTuple):
    """Something for a route to do without, or a path for it to keep to."""

    kind: str
    """`take`, `set`, `path`, `dice`, `gamble` (a choice that rolls them) or a test of canon."""
    id: str


_NO_DICE: Final = _Wish("dice", "")


class _Terms(NamedTuple):
    wishes: frozenset[_Wish] = frozenset()
    is_aided: bool = True


class _Errand(NamedTuple):
    part: Part
    after: frozenset[Part]
    """One that was no use may be of some after another."""


class _Found(NamedTuple):
    trace: Trace
    kept: int
    """How many of its waypoints were given."""
    terms: _Terms

    @property
    def aids(self) -> list[_Wish]:
        moves = (each.move for each in self.trace[self.kept :] if each.is_aided)
        return [_Wish(move.test or move.kind, move.id) for move in moves if move]

    @property
    def gambles(self) -> list[_Wish]:
        moves = (each.move for each in self.trace[self.kept :])
        return [_Wish("gamble", move.id) for move in moves if move and move.rolls]

    @property
    def cost(self) -> tuple[bool, int, int, int]:
        return bool(self.aids), -self.kept, len(self.aids), len(self.gambles)


class Planner:
    def __init__(self, directions: Directions) -> None:
        self._directions, self._system = directions, directions.system
        self.playbook = self._system.playbook
        self._tests = canon_tests(self.playbook)
        self._shuts: dict[_Wish, set[Edge]] = defaultdict(set)
        for edge in self._system.flow.edges:
            if edge.kind == "hidden" and edge.offer:
                self._shuts[_Wish("take", edge.offer.id)].add(edge)
            for step in (step for step in edge.steps if isinstance(step, SetByGame | MovedFreely)):
                self._shuts[_Wish("set", step.name)].add(edge)
        self._all_aids = frozenset((*self._shuts, *(_Wish(*test) for test in self._tests)))

    def routes(self, traced: Trace, goal: Set[Part]) -> Iterator[Trace]:
        """Ever better routes to any part of the goal. There are none if it is out of reach."""
        if arrived := _until(traced, goal):
            yield arrived
            return
        self._system.space.renew_budget()
        if not (best := self._keeping_most(traced, goal, _Terms())):
            return
        yield best.trace
        aids = self._unaided, self._with_fewer_aids, self._earning
        for improve in (*aids, self._surer, self._on_its_paths):
            for best in improve(best, traced, goal):  # noqa: B020 (each improves on the last)
                yield best.trace

    # Improvements

    def _unaided(self, best: _Found, traced: Trace, goal: Set[Part]) -> Iterator[_Found]:
        """Whatever canon says, or else if it goes on saying what it does now."""
        traced = traced[: best.kept]
        for terms in [_Terms(is_aided=False), *[_Terms(self._all_aids)] * bool(self._tests)]:
            with suppress(GaveUp):
                is_best = best.kept == len(traced) and not best.aids
                found = not is_best and self._keeping_most(traced, goal, terms)
                if found and found.cost < best.cost:
                    yield (best := found)

    def _with_fewer_aids(self, best: _Found, _: Trace, goal: Set[Part]) -> Iterator[_Found]:
        tried: set[_Wish] = set()
        while aid := next((each for each in best.aids if each not in tried), None):
            tried.add(aid)
            unused = self._all_aids.difference(best.aids)
            if found := self._wishing(best, goal, unused | {aid}):
                yield (best := found)

    def _earning(self, best: _Found, _: Trace, goal: Set[Part]) -> Iterator[_Found]:
        """Goes by way of a part whose own effects may bring about what was being supposed."""
        tried: set[_Errand] = set()
        latest, offered = best, _Terms(self._all_aids - {_Wish(*test) for test in self._tests})
        while len(tried) < _MOST_ERRANDS and (next_up := self._errand(latest, tried)):
            before, errand = next_up
            tried.add(errand)
            with suppress(GaveUp):
                if not (there := self._keeping_most(before, {errand.part}, offered)):
                    continue
                terms = _Terms(offered.wishes.difference(latest.aids))
                if onward := self._from(there.trace, goal, terms):
                    found = onward._replace(kept=min(there.kept, latest.kept))
                    latest = found if len(found.aids) <= len(latest.aids) else latest
            if latest.cost < best.cost:
                yield (best := latest)

    def _surer(self, best: _Found, _: Trace, goal: Set[Part]) -> Iterator[_Found]:
        """With no dice at all, or else without one choice after another that rolls them."""
        if not best.gambles:
            return
        latest = best._replace(terms=self._no_more_aided(best))
        if found := self._wishing(latest, goal, {_NO_DICE}):
            yield found
            return
        tried: set[_Wish] = set()
        while len(tried) < _MOST_GAMBLES and (untried := set(latest.gambles) - tried):
            tried.add(gamble := min(untried))
            latest = self._wishing(latest, goal, {gamble}) or latest
            if latest.cost < best.cost:
                yield (best := latest)

    def _on_its_paths(self, best: _Found, traced: Trace, goal: Set[Part]) -> Iterator[_Found]:
        """Wishes for all of them, and then for each half of any group that cannot be had."""
        offers = self.playbook.program.offers
        taken = (offers.get(each.move.id) for each in traced[best.kept :] if each.move)
        groups = [[_Wish("path", offer.grants[0]) for offer in taken if offer and offer.grants]]
        best = best._replace(terms=self._no_more_aided(best))
        while groups:
            group = groups.pop()
            edges = {edge for wish in group for edge in self._shut_by(wish)}
            strays = {edge.offer.id for edge in edges if edge.offer}
            if not any(each.move and each.move.id in strays for each in best.trace[best.kept :]):
                best = best._replace(terms=_with(best.terms, group))
            elif found := self._wishing(best, goal, set(group)):
                yield (best := found)
            elif half := len(group) // 2:
                groups += group[half:], group[:half]

    def _no_more_aided(self, best: _Found) -> _Terms:
        unused = self._all_aids.difference(best.aids)
        return _with(best.terms, [wish for wish in unused if wish not in self._tests])

    def _wishing(self, best: _Found, goal: Set[Part], wishes: Set[_Wish]) -> _Found | None:
        """One that also meets these, if it is no worse for it."""
        with suppress(GaveUp):
            found = self._from(best.trace[: best.kept], goal, _with(best.terms, wishes))
            return found if found and found.cost <= best.cost else None
        return None

    def _errand(self, found: _Found, tried: Set[_Errand]) -> tuple[Trace, _Errand] | None:
        """A part that bears on a supposition, and the route up to that supposition."""
        for number, each in islice(enumerate(found.trace), found.kept, None):
            if each.move and each.move.test:
                before = found.trace[:number]
                seen = frozenset(part for earlier in before for part in earlier.seen)
                for part in self._bearing_on((each.move.test, each.move.id), each):
                    if (errand := _Errand(part, seen)) not in tried:
                        return before, errand
        return None

    def _bearing_on(self, test: CanonTest, at: Waypoint) -> Iterator[Part]:
        playbook, (op, key) = self.playbook, test
        places = {key, at.game.world.location_of(key)} - {None} if op in ("at", "here") else set()
        for kind, members in (
            ("option", playbook.options),
            ("hub", playbook.hubs),
            ("beat", playbook.beats),
        ):
            for told in members:
                is_staged = told.location in places or (op == "here" and key in told.entities)
                changed = {effect.entity_id for effect in told.effects}
                if is_staged or key in changed or (places and playbook.world.player_id in changed):
                    yield Part(kind, told.id)  # type: ignore[arg-type]

    # Searches

    def _keeping_most(self, traced: Trace, goal: Set[Part], terms: _Terms) -> _Found | None:
        """Whatever can be reached from a waypoint can be from the one before, unless the move
        between them is against the terms. So each stretch of allowed moves can be bisected."""
        cuts = [n for n, each in enumerate(traced) if each.is_aided and terms != _Terms()]
        undecided: set[int] = set()

        def route_from(number: int) -> _Found | None:
            try:
                return self._from(traced[: number + 1], goal, terms)
            except GaveUp:
                undecided.add(number)
                return None

        for first, end in reversed(list(pairwise([0, *cuts, len(traced)]))):
            if found := route_from(end - 1):
                return found
            if first < end - 1 and (found := route_from(first)):
                low, high = first, end - 1
                while (middle := (low + high) // 2) > low:
                    later = route_from(middle)
                    found, low, high = (later, middle, high) if later else (found, low, middle)
                return found
        if 0 in undecided:
            raise GaveUp
        return None

    def _from(self, kept: Trace, goal: Set[Part], terms: _Terms) -> _Found | None:
        seen = [each for part in sorted(goal) for each in self._directions.sightings_of(part)]
        trace = list(kept)
        for _ in range(_MOST_REPLANS):
            at = trace[-1]
            replay = self._directions.search(self._reach(at, terms), at.game, seen)
            if not replay and len(trace) == len(kept):
                return None
            if not (more := replay and followed(at, replay.steps, self._tests)):
                break
            if arrived := _until(more, goal):
                return _Found([*trace, *arrived], len(kept), terms)
            trace += more
        raise GaveUp

    def _reach(self, at: Waypoint, terms: _Terms) -> Reach:
        system, canon = self._system, self._system.space.all
        for test in terms.wishes & self._tests.keys():
            holds = system.space.where(self._tests[test])
            canon &= holds if at.says(test) else ~holds
        shut = {edge for wish in terms.wishes for edge in self._shut_by(wish)}
        start = system.state_at(at.game.position)
        return Reach(system, start, is_aided=terms.is_aided, shut=shut, canon=canon)

    def _shut_by(self, wish: _Wish) -> set[Edge]:
        """A path shuts the other paths that are offered beside it."""
        if wish.kind == "path" and wish not in self._shuts:
            own = self._directions.sightings_of(Part("path", wish.id))
            beside = (edge for each in own for edge in each.edge.source.edges)
            self._shuts[wish] = {
                edge
                for edge in beside
                if edge.offer and edge.offer.grants and wish.id not in edge.offer.grants
            }
        elif wish.kind in ("dice", "gamble") and wish not in self._shuts:
            self._shuts[wish] = {
                edge
                for edge in self._system.flow.edges
                if (wish == _NO_DICE and any(map(_rolls, edge.steps)))
                or (edge.offer and edge.offer.id == wish.id.partition("#")[0])
            }
        return self._shuts[wish]


def _rolls(step: Operation) -> bool:
    if isinstance(step, Assign):
        return any(part.op == "roll" for part in step.value.parts())
    return isinstance(step, Rolled | Dealt)


def _with(terms: _Terms, wishes: Sequence[_Wish] | Set[_Wish]) -> _Terms:
    return terms._replace(wishes=terms.wishes.union(wishes))


def _until(trace: Trace, goal: Set[Part]) -> Trace:
    """As far as the first waypoint that has seen some of the goal, or nothing if none has."""
    return trace[: next((n for n, each in enumerate(trace, 1) if each.seen & goal), 0)]
