"""Inventing what the player looks at, when and only when canon has no description of it."""

import re
from dataclasses import dataclass
from typing import Annotated, Final, Literal

from pydantic import BaseModel, Field

from fablewire.narrator.action.classify import classify_turn
from fablewire.narrator.action.intent import intent_of
from fablewire.narrator.action.surroundings import looked_at
from fablewire.narrator.reply.markup import plain_line
from fablewire.shared.api.context import TurnContext
from fablewire.shared.text.english import FUNCTION_WORDS, any_of
from fablewire.shared.text.words import BEFORE_A_NOUN, name_words
from fablewire.shared.world.changes import Change, Create, Move, Set
from fablewire.shared.world.entities import Entity
from fablewire.shared.world.names import Names

_LONGEST_NAME: Final = 6
"""In words. More than that is something the player is saying, and no thing's name."""
_ARTICLE: Final = re.compile(rf"^{any_of(BEFORE_A_NOUN | {'these', 'those'})} ", re.IGNORECASE)

_Description = Annotated[str, Field(min_length=3, max_length=400)]


class Description(BaseModel):
    """Of an entity that canon has."""

    description: _Description


class Discovery(BaseModel):
    """Of something that the prose has named."""

    kind: Literal["object", "character", "location"]
    description: _Description


class Sighting(BaseModel):
    """Of something that only the player has named, and that may not be there."""

    kind: Literal["object", "character", "absent"]
    description: Annotated[str, Field(max_length=400)]


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that is looked at, and has no description."""

    name: str
    entity: Entity | None
    shape: type[Description | Discovery | Sighting]


@dataclass(frozen=True, slots=True)
class Invention:
    changes: tuple[Change, ...] = ()
    audit_tags: tuple[str, ...] = ()
    absent: bool = False
    """The model judged that there is no such thing."""

    @property
    def texts(self) -> list[str]:
        """All that it would put before a player."""
        return [str(change.value) for change in self.changes if not isinstance(change, Move)]


def gap_in_canon(context: TurnContext) -> Gap | None:
    intent = intent_of(context.action)
    if intent.verb != "look":
        return None
    if found := looked_at(intent.thing, context):
        silent = len(found) == 1 and not found[0].description
        return Gap(found[0].name, found[0], Description) if silent else None
    name = _ARTICLE.sub("", plain_line(intent.thing))
    is_a_noun = set(name_words(name)) - FUNCTION_WORDS - {"everything"}
    # Canon would refuse a second thing by this name.
    elsewhere = Names(context.world).candidates(name)
    if elsewhere or not is_a_noun or len(name.split()) > _LONGEST_NAME:
        return None
    return Gap(name, None, Discovery if context.action.kind == "click" else Sighting)


def invention_of(
    gap: Gap, reply: Description | Discovery | Sighting, context: TurnContext
) -> Invention:
    """The changes that make a reply canon."""
    description = plain_line(reply.description)
    evidence = f"The player looked at {gap.name}."
    entity_id = gap.entity.id if gap.entity else _free_id(gap.name, context)
    changes: list[Change] = []
    if not isinstance(reply, Description):
        if reply.kind == "absent":
            return Invention(absent=True)
        changes.append(Create(entity_id=entity_id, field=reply.kind, value=gap.name))
        if reply.kind != "location" and (place_id := context.world.player.location_id):
            changes.append(Move(entity_id=entity_id, value=place_id))
    if not description:
        return Invention()
    changes.append(Set(entity_id=entity_id, field="description", value=description))
    return Invention(
        changes=tuple(change.but(source="invented", evidence=evidence) for change in changes),
        audit_tags=(
            f"reason:{'no_description' if gap.entity else 'not_in_canon'}",
            f"action:{context.action.kind}",
            f"target:{gap.name}",
            f"graph_density:{classify_turn(context).graph_density}",
        ),
    )


def _free_id(name: str, context: TurnContext) -> str:
    entity_id = "-".join(name_words(name))
    while entity_id in context.world.entities:
        entity_id += "-2"
    return entity_id
