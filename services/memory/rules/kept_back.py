"""Keeping prose from filling the gaps that the plot has left on purpose.

Neither the narrator nor the extractor is told what is hidden, so either may make a second one. And
a narrator that is pressed on what it may not tell is apt to put a locked door in the way.
"""

from collections.abc import Collection, Sequence
from typing import Final

from fablewire.shared.api.turns import Action
from fablewire.shared.world.changes import Add, Change, Create, Move, RaiseLoop, Remove, Set
from fablewire.shared.world.entities import Character, Item, World
from fablewire.shared.world.names import Names

_DOUBLE: Final = "The story has one already, which the plot has yet to show."
_OBSTACLE: Final = "Free play adds nothing round what the plot keeps back."


def doubles(world: World, changes: Sequence[Change]) -> dict[Change, str]:
    """Each new entity that is really a hidden one. A thing that only shares its noun is, unless
    it changes hands: a tin box on the stand is the prize box, and a box of matches is not."""
    made = [x for x in changes if isinstance(x, Create) and x.source in ("extracted", "invented")]
    if not made or not (hidden := {k: each for k, each in world.entities.items() if each.hidden}):
        return {}
    unshown, seen, handed = world.but(entities=hidden), world.visible(), _handed(world, changes)

    def is_double(new: Create) -> bool:
        if Names(seen, [new.field]).resolve(new.value):
            return False
        if Names(unshown).bearers(new.value):
            return True
        if new.entity_id in handed:
            return False
        names = Names(unshown, [new.field])
        if new.field == "character":
            return (names.likeness(new.value) or ("", ""))[1] == "likely"
        return any(each.end == len(new.value) for each in names.mentions(new.value))

    return {each: _DOUBLE for each in made if is_double(each)}


def obstacles(
    world: World, changes: Sequence[Change], action: Action, ahead: Collection[str]
) -> dict[Change, str]:
    """What free play's prose may not add. `ahead` are the entities that the plot has yet to use.

    What people do, say, feel and hand over is kept. If the action presses on the plot, no scenery,
    stranger or open loop is. And no way to a place that lies ahead is ever shut.
    """
    is_pressing, handed = _presses(world, action, ahead), _handed(world, changes)

    def is_scenery(key: str) -> bool:
        return not (key in handed or world.find(Character, key) or _is_carried(world, key))

    def is_obstacle(change: Change) -> bool:
        if isinstance(change, Remove) and change.field == "exits":
            return change.value in ahead or change.entity_id in ahead
        is_addition = isinstance(change, Create | Set | Add | Remove | RaiseLoop)
        return is_pressing and is_addition and is_scenery(change.entity_id)

    return dict.fromkeys(filter(is_obstacle, changes), _OBSTACLE)


def _presses(world: World, action: Action, ahead: Collection[str]) -> bool:
    """Whether it names something hidden, a thing or a place that lies ahead, or someone whose
    secret a beat has yet to disclose."""
    named = {each.entity_id for each in Names(world).mentions(action.text)}
    for key in world.entities.keys() & {*named, action.to, action.target_id}:
        if (entity := world.entities[key]).hidden:
            return True
        if isinstance(entity, Character):
            if any(secret.withheld and not secret.disclosed for secret in entity.secrets):
                return True
        elif key in ahead and not _is_carried(world, key):
            return True
    return False


def _is_carried(world: World, key: str) -> bool:
    item = world.find(Item, key)
    return bool(item and world.holder_of(item))


def _handed(world: World, changes: Sequence[Change]) -> set[str]:
    return {x.entity_id for x in changes if isinstance(x, Move) and world.find(Character, x.value)}
