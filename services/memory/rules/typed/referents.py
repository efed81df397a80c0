"""What a line's nouns and pronouns refer to, among what the player can see or has just read of."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from fablewire.memory.records.standing import Snapshot
from fablewire.memory.rules.typed.ways import Crossroads
from fablewire.shared.api.turns import Turn
from fablewire.shared.text.english import ADVERBS, DETERMINERS, PREPOSITIONS, QUESTION_WORDS, any_of
from fablewire.shared.text.words import folded_words
from fablewire.shared.typed.commands import command_in, with_verb_mended
from fablewire.shared.typed.nouns import may_be, meant_by
from fablewire.shared.typed.words import bare_command, nearest
from fablewire.shared.world.acquaintance import as_known
from fablewire.shared.world.entities import Character, Entity, Item, Location, World
from fablewire.shared.world.names import Names

Recent = Callable[[], Sequence[Turn]]
"""Fetches the turns since the plot last moved, the newest first. Few lines need them."""

# Only as an object: not in "her hands", "it was" or "that door".
_AFTER_AN_OBJECT: Final = any_of(
    PREPOSITIONS | DETERMINERS | ADVERBS | QUESTION_WORDS | {"if", "whether"}
)
_PRONOUN: Final = re.compile(
    rf"(?<= )(?:(?:it|them|him|her)(?= {_AFTER_AN_OBJECT})|(?:it|them|that|him|her)(?=\W*$))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Referents:
    at: Crossroads
    known: Snapshot
    recent: Recent

    @cached_property
    def world(self) -> World:
        return as_known(self.at.game.world.visible(), self.known.named)

    @cached_property
    def company(self) -> list[Entity]:
        world, scene = self.world, self.at.scene
        here = world.player.location_id
        cast = (world.find(Character, key) for key in ([] if scene.place else scene.cast))
        people = (each for each in (*cast, *world.characters_at(here)) if each and each.alive)
        return list({each.id: each for each in people if each.id != world.player_id}.values())

    @cached_property
    def exits(self) -> list[Entity]:
        here = self.world.find(Location, self.world.player.location_id)
        return [self.world.entities[key] for key in (here.exits if here else ())]

    @cached_property
    def near(self) -> list[Entity]:
        world, here = self.world, self.world.player.location_id
        theirs = (item for each in self.company for item in world.items_at(each.id))
        staged = (world.find(Item, key) for key in self.at.scene.cast)
        return [
            *self.company,
            *world.items_at(world.player_id),
            *world.items_at(here),
            *(item for item in theirs if item.id in self.known.met),
            *(item for item in staged if item and not (item.place_id or item.gone)),
            *self.exits,
            *filter(None, [world.find(Location, here)]),
        ]

    def one(self, phrase: str, *places: Sequence[Entity]) -> Entity | None:
        """From the first of the places that has any such thing."""
        found = (meant_by(phrase, among, self.world) for among in places if phrase)
        meant = next(filter(None, found), [])
        return meant[0] if len(meant) == 1 else None

    def person(self, phrase: str) -> Entity | None:
        """Someone who is here, or else anyone alive."""
        living = [each for each in self.world.every(Character) if each.alive]
        found = self.one(phrase, self.company, living)
        return None if found is None or found.id == self.world.player_id else found

    def named_in(self, text: str) -> list[Entity]:
        return [self.world.entities[each.entity_id] for each in Names(self.world).mentions(text)]

    def starts_with_a_name(self, text: str) -> bool:
        is_command = command_in(text).verb != "other"
        return not is_command and any(each.start == 0 for each in Names(self.world).mentions(text))

    def tells_of_someone(self, line: str) -> bool:
        """Then its verbs are theirs: "I think Bram took it and ran" is not two of the player's."""
        told = re.sub(r"(?i)^(?:think|believe|say)(?: that)? ", "", bare_command(line))
        named = Names(self.world, ["character"]).mentions(told)[:1]
        return any(x.start == 0 and re.match(" (?!and )", told[x.end :]) for x in named)

    def spelt_out(self, line: str) -> str:
        """With names for its pronouns, and without its slips."""
        line = _PRONOUN.sub(self._name_for, with_verb_mended(line))
        command = command_in(line)
        for phrase in filter(None, (command.thing, command.other * (command.verb == "give"))):
            start, found, end = line.rpartition(phrase)
            line = start + self._mended(phrase) + end if found else line
        return line

    def wordings(self, line: str) -> list[str]:
        """Each way in which an author may have foreseen it. An author's own "it" means something
        that the scene has named, and not whatever the player has turned to since."""
        pronoun = _PRONOUN.search(line)
        meant = pronoun and self._antecedent(pronoun[0].casefold())
        if not (pronoun and meant):
            return [line]
        before, after = line[: pronoun.start()], line[pronoun.end() :]
        by_name = [before + name + after for name in (meant.name, *meant.aliases)]
        is_the_scenes = meant.kind == "character" or meant in self.named_in(self._turns[-1].prose)
        return [line, *by_name] if is_the_scenes else by_name

    @cached_property
    def _turns(self) -> Sequence[Turn]:
        return self.recent()

    def _name_for(self, pronoun: re.Match[str]) -> str:
        meant = self._antecedent(pronoun[0].casefold())
        return meant.name if meant else pronoun[0]

    def _antecedent(self, pronoun: str) -> Entity | None:
        return next((each for each in self._lately() if may_be(each, pronoun)), None)

    def _lately(self) -> Iterator[Entity]:
        """The latest first: what the last command was about, then what its prose named."""
        for turn in self._turns:
            action = turn.action
            if not action.choice_id:
                about = action.phrase or command_in(action.command or action.text).thing
                yield from meant_by(about, self.near, self.world)
            yield from (each for each in reversed(self.named_in(turn.prose)) if each in self.near)
        yield from self.company

    def _mended(self, phrase: str) -> str:
        """A word that the player has just read, or can see, is no slip."""
        if Names(self.world).candidates(phrase):
            return phrase
        read = " ".join(
            (*(turn.prose for turn in self._turns), *(each.label for each in self.at.offers))
        )
        seen = set(folded_words(" ".join((read, *(each.description for each in self.near)))))
        names = (n for e in (*self.near, *self.named_in(read)) for n in (e.name, *e.aliases))
        known = {word for name in names for word in folded_words(name)}

        def mended(found: re.Match[str]) -> str:
            word = found[0].casefold()
            is_spelt = word in known or not seen.isdisjoint((word, f"{word}s"))
            return found[0] if is_spelt else nearest(word, known, longer_than=4) or found[0]

        return re.sub(r"\w+", mended, phrase)
