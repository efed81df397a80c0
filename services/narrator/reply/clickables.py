"""The phrases of a turn that a player may click."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from fablewire.narrator.action.surroundings import company, has_met, in_sight
from fablewire.narrator.action.wording import say
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import Clickable
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.text.english import DEMONSTRATIVES, POSSESSIVES, any_of
from fablewire.shared.text.words import name_words
from fablewire.shared.typed.nouns import named_outright
from fablewire.shared.world.entities import Character, Entity
from fablewire.shared.world.names import Names

MAX_CLICKABLES: Final = 6
_POSSESSIVE: Final = re.compile(r"['’]s$")
_DEFINITE: Final = {"the"} | DEMONSTRATIVES | POSSESSIVES - {"our"}
_DETERMINER: Final = re.compile(rf"(?:\b{any_of(_DEFINITE)}|['’]s) $", re.I)


@dataclass(frozen=True, slots=True)
class MarkedPhrase:
    """A phrase that the model has offered as a clickable."""

    phrase: str
    speaks: str = ""


def find_clickables(
    prose: str, marks: Iterable[MarkedPhrase], context: TurnContext
) -> tuple[Clickable, ...]:
    """The marked phrases that the prose still holds, then the known entities that it names."""
    clickables: dict[object, Clickable] = {}
    near = {entity.id for entity in in_sight(context)}
    for mark, entity in _offered(prose, marks, context):
        meaning = entity.id if entity else name_words(mark.phrase)
        if meaning and meaning not in clickables and meaning != context.world.player_id:
            # Of someone who has only been named, the player gets no more than that name.
            if isinstance(entity, Character) and not (
                entity.id in near or has_met(entity, context)
            ):
                entity = None
            clickables[meaning] = Clickable(
                # Made from the meaning, so that a stale click can never land on something else.
                id="click_" + hashlib.sha256(repr(meaning).encode()).hexdigest()[:10],
                text=mark.phrase,
                speaks=mark.speaks
                or say(context.manner, Phrase.LOOK_AT, thing=entity or mark.phrase),
                entity_id=entity.id if entity else None,
            )
    return tuple(clickables.values())[:MAX_CLICKABLES]


def _offered(
    prose: str, marks: Iterable[MarkedPhrase], context: TurnContext
) -> Iterator[tuple[MarkedPhrase, Entity | None]]:
    """A common word stands only for what is at hand: a watch in a window is not the one ahead."""
    world, names = context.world, Names(context.world)
    near = {entity.id for entity in in_sight(context)}
    near |= {item.id for person in company(context) for item in world.items_at(person.id)}
    near |= {key for reading in context.plot.readings for key in reading.passage.entities}
    for mark in marks:
        if mark.phrase in prose:
            entity = world.entities.get(names.resolve(mark.phrase) or "")
            meant = entity and (entity.id in near or named_outright(mark.phrase, entity))
            yield mark, entity if meant else None
    for mention in names.mentions(prose):
        entity = world.entities[mention.entity_id]
        phrase = _POSSESSIVE.sub("", prose[mention.start : mention.end])
        whole = name_words(phrase) in map(name_words, (entity.name, *entity.aliases))
        # "The watch" is a thing, and "you watch" is not.
        noun = whole or _DETERMINER.search(prose[max(0, mention.start - 8) : mention.start])
        if named_outright(phrase, entity) or (entity.id in near and noun):
            yield MarkedPhrase(phrase), entity
