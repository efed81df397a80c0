"""Routes through a story, however narrow the way, for story tests and for the map.

Each has the rolls, the values that the game sets and the answers from canon that it needs.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import Final

from oxidd.util import DDMemoryError

from fablewire.polish.proving.findings.sightings import Sighting, goal_of, sightings
from fablewire.polish.proving.model.graph import Edge, OverBudget
from fablewire.polish.proving.model.system import Sets, System
from fablewire.polish.proving.parts import Part
from fablewire.polish.proving.random_play import stumbled_on
from fablewire.polish.proving.reach import Leg, Reach
from fablewire.polish.proving.replays import Replay, described
from fablewire.polish.proving.routes import Astray, Walker
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.lowering import entrance
from fablewire.shared.plot.playbook import Choice, Playbook

ALLOWANCE: Final = 2_000_000
"""For one route, in units of the proof's work."""


class GaveUp(Exception):
    """There may be a route, but it was not found within the allowance."""


class Directions:
    def __init__(self, playbook: Playbook) -> None:
        self.system = system = System(playbook, Game.new(playbook).position)
        self._seen = sightings(system)
        edges = system.flow.edges
        self._endings = [
            Sighting(e) for e in edges if not e.target and (e.kind != "rest" or e.source.rests)
        ]
        """A story that need have no ending can be left where it rests."""
        has_aids = playbook.reads_canon or any(edge.is_aid for edge in edges)
        self._aids = (False, True) if has_aids else (True,)
        self._searches: tuple[Game | None, list[Reach]] = None, []

    def in_turn(self, parts: Set[Part]) -> list[Part]:
        """So that as many as possible can be had in one game: whatever ends it comes last."""

        def place(part: Part) -> tuple[bool, int, bool]:
            edge = self._seen[part][0].edge
            return edge.target is None and part.kind == "option", edge.source.rank, edge.leaves

        return sorted(
            (part for part in self._seen if part in parts and self._seen[part]), key=place
        )

    def route(self, game: Game, part: Part | None) -> Replay | None:
        """From a game, which may be new, until a part is told, or else to any ending. None if there
        is no such route. It keeps to offered choices if it can."""
        system, seen = self.system, self._endings if part is None else self._seen.get(part, [])
        system.space.renew_budget()
        if self._searches[0] is not game:
            start = system.state_at(game.position)
            self._searches = game, [Reach(system, start, is_aided=each) for each in self._aids]
        *preferred, last = self._searches[1]
        for reach in preferred:
            with suppress(GaveUp):
                if found := self.search(reach, game, seen):
                    return found
        try:
            return self.search(last, game, seen)
        except GaveUp:
            for _, played in stumbled_on(game, {part} if part else set()):
                steps = [described(each.step, each.before, each.outcome) for each in played]
                return Replay(steps[game.position.routine is not None :], played[-1].outcome.game)
            raise

    def sightings_of(self, part: Part) -> list[Sighting]:
        """A way on also counts for a player who is sent along it without choosing it."""
        seen, playbook = self._seen.get(part, []), self.system.playbook
        way = next((each for each in playbook.choices if Part("choice", each.id) == part), None)
        if way is None or way.grants:
            return seen
        return [*seen, *map(Sighting, self._sent_along(way))]

    def search(self, reach: Reach, game: Game, seen: Sequence[Sighting]) -> Replay | None:
        """To any of these, by the edges that are open to a search which starts at this game."""
        try:
            return self._search(reach, game, seen)
        except (OverBudget, DDMemoryError, Astray):
            raise GaveUp from None

    def _search(self, reach: Reach, game: Game, seen: Sequence[Sighting]) -> Replay | None:
        system, goal, in_play = self.system, Sets(), 0
        goals = [(each, *goal_of(system, [each])) for each in seen]
        for (edge, _, _), own, mask in goals:
            own[edge.source] &= reach.open_to(edge)
            goal[edge.source] = own[edge.source] | goal.get(edge.source, system.space.none)
            in_play |= mask
        if (answer := reach.reaches(goal, ALLOWANCE, in_play=in_play)) is None:
            raise GaveUp
        if not answer:
            return None
        last, own, _ = next(each for each in goals if reach.has_met(each[1]))
        node, legs = reach.route(own)
        walker = Walker(system, node, reach.start[node])
        for leg in legs:
            walker.follow(leg)
        walker.follow(Leg(last.edge, system.space.all))
        if last.edge.target:
            walker.finish_turn()
        return walker.replay(game)

    def _sent_along(self, way: Choice) -> Iterator[Edge]:
        """Among all that follows the entrance of its passage, short of any other's."""
        playbook = self.system.playbook
        ways = {each.id for each in playbook.exits(way.from_)}
        ends = {entrance(each.to) for each in playbook.exits(way.from_)}
        sources = (edge.source for edge in self.system.flow.edges)
        nodes = list(dict.fromkeys(each for each in sources if each.routine == entrance(way.from_)))
        passed = set(nodes)
        for edge in (edge for node in nodes for edge in node.edges):
            if not edge.target or edge.target in passed or (edge.offer and edge.offer.id in ways):
                continue
            if edge.target.routine == entrance(way.to):
                yield edge
            elif edge.target.routine not in ends:
                passed.add(edge.target)
                nodes.append(edge.target)
