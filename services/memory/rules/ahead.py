"""What lies ahead of a player in the plot, and so is protected from free play."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fablewire.memory.records.standing import Standing
from fablewire.memory.rules import plot
from fablewire.shared.api.turns import Finding
from fablewire.shared.plot.needs import Needs
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK
from fablewire.shared.plot.staging import scene_at
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import Character, Entity, Item, World


class EntitiesAhead(NamedTuple):
    """What is named by all that the player may yet read."""

    needed: Mapping[str, str]
    """Its people and things that no test of canon guards, each with the nearest part to need it."""
    used: frozenset[str]
    """Its casts, its places and whatever its effects change, guarded or not."""
    staying: frozenset[str]
    """Those of the scene's cast whom its own options need."""
    by_event: Mapping[str, frozenset[str]]
    """What each of the schedule's events needs, until it has happened."""

    def protected(self, world: World) -> dict[str, str]:
        events = ((e, own) for e, own in self.by_event.items() if e not in world.happenings)
        return {key: event for event, own in events for key in sorted(own)} | dict(self.needed)


def entities_ahead(playbook: Playbook, standing: Standing) -> EntitiesAhead:
    at = plot.resumed(playbook, standing)
    needs = Needs(playbook, at).find()
    cast = (key for beat in needs.told for key in beat.entities)
    places = (beat.location for beat in needs.told if beat.location)
    changed = (effect.entity_id for beat in needs.told for effect in beat.effects)
    by_event = {event.id: frozenset(needs.of_event(event)) for event in playbook.schedule}
    used = frozenset((*cast, *places, *changed))
    return EntitiesAhead(needs.needed, used, frozenset(needs.staying), by_event)


def cache_key(playbook: Playbook, standing: Standing) -> Hashable:
    """The cache key for the entities that lie ahead. Free play and dice leave it as it is."""
    at = standing.position
    offers, beneath = (*at.offers, *at.in_plot.offers), at.in_plot
    callers = (*at.stack, *(frame for offer in offers for frame in offer.stack))
    ways = (
        beneath.routine,
        *(offer.id for offer in offers),
        *((x.routine, x.step) for x in callers),
    )
    ways += tuple(x for x in at.variables.values() if isinstance(x, str) and x.startswith(INK))
    taken = frozenset(name for name in at.counts if not name.startswith(INK))
    casts = scene_at(playbook, at).cast, at.beat_scene and at.beat_scene.cast
    return at.routine, at.step, at.passage, at.flags, taken, ways, casts, standing.unread


def as_essential(world: World, protected: Mapping[str, str]) -> World:
    """To whoever tells a turn, what the player holds for the plot is essential."""
    held = (item for item in world.items_at(world.player_id) if not item.essential)
    marked = {x.id: x.but(essential=True) for x in held if (x.pile_id or x.id) in protected}
    return world.but(entities=world.entities | marked) if marked else world


@dataclass(frozen=True)
class Protection:
    """What one turn's prose may not do."""

    needed: Mapping[str, str]
    staying: frozenset[str]
    place: str | None
    """The scene's."""
    detours: frozenset[str]
    """The places to which only the author's ways may take the player."""
    is_free_play: bool
    """Otherwise it retells the author, who may send people off and have things change hands."""

    def finding(self, change: Change, before: World, after: World) -> Finding | None:
        """The worlds need hold only what the change concerns."""
        found = partial(Finding, sentence=change.evidence)
        if change.entity_id == before.player_id and change.field == "place":
            name, key = before.player.name, before.player_id
            message, fact = (
                f"The prose takes {name} round the story's ways.",
                f"{name} has not left.",
            )
            detour = found(code="unreachable_location", message=message, fact=fact, entity_id=key)
            return detour if change.value in self.detours else None
        for entity, harm in self._harms(before, after):
            if where := self.needed.get(getattr(entity, "pile_id", None) or entity.id):
                message = f"The prose has {entity.name} {harm}, but the plot is not done."
                fact = f'The story needs {entity.name}, for "{where}".'
                return found(code="plot_conflict", message=message, fact=fact, entity_id=entity.id)
        return None

    def _harms(self, before: World, after: World) -> Iterator[tuple[Entity, str]]:
        for was in before.every(Character):
            now = after.find(Character, was.id) or was
            if was.alive and not now.alive:
                yield was, "dead"
            elif now.location_id != was.location_id:
                strays = was.id in self.staying and was.location_id == self.place
                if strays or (self.is_free_play and now.location_id is None):
                    yield was, "gone"
        for item in before.every(Item):
            old, new = _keepers(before, item), _keepers(after, item)
            is_taken = self.is_free_play and old - new and before.player_id not in new - old
            is_gone = before.shares(item) and not after.shares(item)
            if is_gone or (old and not new) or is_taken:
                yield item, "gone"


def _keepers(world: World, item: Item) -> set[str]:
    """Whoever holds some of it, and wherever some lies."""
    outermost = (world.holder_of(x) or [x, *world.around(x)][-1] for x in world.shares(item))
    return {each.id for each in outermost if not isinstance(each, Item)}
