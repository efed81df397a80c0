"""A story whose routes are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fablewire.polish.analysis.arcs import Arcs
from fablewire.polish.analysis.diagrams import Condition
from fablewire.polish.analysis.routes import Routes, trace
from fablewire.polish.story import Story, StoryBeat


@dataclass(frozen=True)
class Plot:
    story: Story
    arcs: Arcs
    order: Sequence[str]
    lies_on: Mapping[str, Condition]
    """The arcs of each beat, before any `requires` is applied."""

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {key: [] for key in self.order}
        for key in self.order:
            for parent in self.story.beats[key].after:
                children[parent].append(key)
        return children

    @cached_property
    def endings(self) -> set[str]:
        return {key for key, children in self.children.items() if not children}

    @cached_property
    def routes(self) -> Routes:
        beats = [self.story.beats[key] for key in self.order]
        return trace(self.arcs, beats, self.lies_on, self.endings)

    @cached_property
    def beats(self) -> dict[str, StoryBeat]:
        """Those that some player reads, in reading order."""
        return {key: self.story.beats[key] for key in self.routes.told}

    @cached_property
    def scene_of(self) -> dict[str, int]:
        """The intersection that a beat is in."""
        return {beat: n for n, scene in enumerate(self.story.intersections) for beat in scene}

    def same_scene(self, one: str, other: str) -> bool:
        return one in self.scene_of and self.scene_of[one] == self.scene_of.get(other)

    @cached_property
    def moves(self) -> set[str]:
        """The beats that, for some player, are set somewhere other than the beat before."""
        home = self.story.frame.world.player.location_id
        places: dict[str | None, set[str]] = {None: {home} if home else set()}
        moves = set()
        for key, beat in self.beats.items():
            before = set[str]().union(*(places[step.source] for step in self.routes.entries[key]))
            places[key] = {beat.location} if beat.location else before
            if before and places[key] != before:
                moves.add(key)
        return moves
