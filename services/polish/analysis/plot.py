"""A story whose routes are known."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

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
    endings: Set[str]
    routes: Routes

    @classmethod
    def traced(
        cls, story: Story, arcs: Arcs, order: Sequence[str], lies_on: Mapping[str, Condition]
    ) -> Self:
        beats = [story.beats[key] for key in order]
        endings = set(order).difference(*(beat.after for beat in beats))
        return cls(story, arcs, order, lies_on, endings, trace(arcs, beats, lies_on, endings))

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {key: [] for key in self.order}
        for key in self.order:
            for parent in self.story.beats[key].after:
                children[parent].append(key)
        return children

    @cached_property
    def beats(self) -> dict[str, StoryBeat]:
        """Those that some player reads, in reading order."""
        return {key: self.story.beats[key] for key in self.routes.told}

    @cached_property
    def stops(self) -> set[str]:
        """The beats that end their passages: the player lingers there, or one of the story's own
        `auto` options may have just opened."""
        watched = {
            part.value
            for option in self.story.frame.options
            if option.auto and option.if_ and not (option.beat or option.hub)
            for part in option.if_.parts()
            if part.op != "value"
        }
        return {
            key
            for key, beat in self.beats.items()
            if beat.lingers or (watched and not watched.isdisjoint(self._touched_by(beat)))
        }

    def _touched_by(self, beat: StoryBeat) -> set[str | None]:
        paths = (path for step in self.routes.entries[beat.id] for path in step.takes)
        entities = (effect.entity_id for effect in beat.effects)
        return {*(statement.name for statement in beat.do), *paths, *entities, beat.location}

    @property
    def has_state(self) -> bool:
        story = self.story
        has_tests = story.path_conditions or any(b.if_ or b.until for b in self.beats.values())
        frame = story.frame
        is_driven = frame.program.entries or frame.always_possible or frame.never
        return bool(frame.state or frame.options or frame.decks or is_driven or has_tests)

    @cached_property
    def is_set_fast(self) -> bool:
        """Whether every stop between passages bears on the rules, so that polish may add or move
        none. It does if the player or the game can change the state at any of them."""
        frame = self.story.frame
        anywhere = any(not (option.beat or option.hub) for option in frame.options)
        is_driven = any(each.is_settable or each.free for each in frame.state.values())
        return anywhere or is_driven or bool(frame.program.entries or frame.never)

    def has_rules(self, key: str) -> bool:
        """Whether what the beat does or says depends on where it stands."""
        beat = self.beats[key]
        has_braces = not self.story.frame.words.keys().isdisjoint((beat.summary, beat.text))
        return self.is_set_fast or has_braces or bool(beat.if_ or beat.do or beat.lingers)

    def gist(self, key: str) -> str:
        """A beat's summary, as far as it holds for all who pass it."""
        beat = self.beats[key]
        return "…" if beat.if_ else self.story.gist(beat.summary)

    @cached_property
    def scene_of(self) -> dict[str, int]:
        """The intersection that a beat is in."""
        return {beat: n for n, scene in enumerate(self.story.intersections) for beat in scene}

    def same_scene(self, one: str, other: str) -> bool:
        return one in self.scene_of and self.scene_of[one] == self.scene_of.get(other)

    @cached_property
    def moves(self) -> set[str]:
        """The beats that, for some player, are set somewhere other than the beat before."""
        if not any(beat.location for beat in self.beats.values()):
            return set()
        home = self.story.frame.world.player.location_id
        places: dict[str | None, set[str]] = {None: {home} if home else set()}
        moves = set()
        for key, beat in self.beats.items():
            before = set[str]().union(*(places[step.source] for step in self.routes.entries[key]))
            places[key] = {beat.location} if beat.location else before
            if before and places[key] != before:
                moves.add(key)
        return moves
