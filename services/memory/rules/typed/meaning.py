"""What a typed line, or the line that a click speaks, does to the plot by its words alone.

The line is cut into its actions. Each in turn is held against what the last one opened:

1. an option's `says`, which always takes it;
2. a label's words, which take it if the story has `typed_choices: take`, and else suggest it;
3. what the command does: it is the option that goes there, gives that, or asks that of them.

It stops at the first action that takes nothing, which is left to free play, or after three options.
Only what is merely picked up or put down does not stop it, if an option follows.
Only what is open is ever taken, and what is grave, or is one of several, is only suggested.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import plot
from fablewire.memory.rules.typed.doing import NOTHING, Doing, Found, ends_of
from fablewire.memory.rules.typed.referents import Recent, Referents
from fablewire.memory.rules.typed.ways import MOST_TAKEN, Crossroads
from fablewire.shared.api.turns import Action, Turn
from fablewire.shared.language.tags import is_english
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Offered
from fablewire.shared.text.words import name_words
from fablewire.shared.typed import foreign
from fablewire.shared.typed.choices import choice_meant, says
from fablewire.shared.typed.commands import Command, actions_in, command_in, with_verb_mended
from fablewire.shared.typed.nouns import EVERYTHING, things_in
from fablewire.shared.world.canon import fold
from fablewire.shared.world.entities import Entity, Item, World
from fablewire.shared.world.names import Names

_CALLED: Final = re.compile(r"(?P<name>[^,]{1,60}), (?P<question>.+\?)", re.DOTALL)


@dataclass(frozen=True)
class Reader:
    """Reads lines at the point that a turn has come to."""

    playbook: Playbook
    standing: Standing
    world: World
    known: Snapshot
    """As the turn found it."""
    recent: Recent
    prose: str
    """The last that the player has read."""

    def read(self, action: Action) -> Action:
        """The action, with whatever meaning its words alone make sure."""
        line, words = action.text, self._at_hand(action)
        if words.doing.command(line).verb == "again" and not words.listener:
            lines = (turn.action for turn in self.recent() if turn.action.text)
            last = next((a for a in lines if words.doing.command(a.text).verb != "again"), action)
            line = last.command or last.text
        is_whole = words.listener or not is_english(self.playbook.language) or _CALLED.match(line)
        if is_whole or words.referents.tells_of_someone(line):
            return self._went_on(action, [line], words)
        parts = actions_in(line, words.referents.starts_with_a_name)
        return self._went_on(action, parts, words)

    def go_on(self, action: Action, parts: Sequence[str]) -> Action:
        """With more of its line, from where its options have led."""
        return self._went_on(action, parts, self._at_hand(action))

    def after(self, key: str) -> "Reader":
        taking = Action(kind="choice", choice_id=key)
        return self.at(plot.step(self.playbook, self.standing.but(answers=()), self.world, taking))

    def at(self, move: plot.PlotMove) -> "Reader":
        return replace(self, standing=move.standing, world=move.world)

    def crossroads(self) -> Crossroads:
        game = Game(self.playbook, self.standing.position, self.world)
        return Crossroads(game, must_read_on=bool(self.standing.unread))

    def _at_hand(self, action: Action) -> "_Words":
        referents = Referents(self.crossroads(), self.known, self.recent)
        listener = action.to if action.kind == "text" else None
        return _Words(Doing(referents, self.prose, MOST_TAKEN - len(action.taken)), listener)

    def _went_on(self, action: Action, parts: Sequence[str], words: "_Words") -> Action:
        whole = words.whole(" and ".join(parts)) if parts[1:] else NOTHING
        if parts and whole == NOTHING:
            parts = (*words.thing_by_thing(parts[0]), *parts[1:])
        found = whole if whole != NOTHING else words.one(parts[0]) if parts else NOTHING
        rest = () if whole != NOTHING else tuple(parts[bool(found.takes) and found.is_over :])
        if found.means:
            is_part = action.taken or rest[1:]
            return action.but(means=found.means, rest=tuple(parts) if is_part else ())
        if not found.takes:
            return self._past_a_pick(action, rest, words) or words.left_to_free_play(action, rest)
        reader = self
        for number, way in enumerate(found.takes):
            # Dice may have shut what was open in the trial.
            if number and all(each.id != way.id for each in reader.crossroads().offers):
                return action.but(rest=tuple(parts))
            is_last = not rest and way is found.takes[-1]
            try:
                reader = reader if is_last else reader.after(way.id)
            except StoryFault:
                # The first refuses the turn, and so tells the author what is wrong.
                return action.but(rest=tuple(parts)) if action.taken else action.taking(way.id, "")
            action = action.taking(way.id, way.label)
        action = action.but(rest=rest)
        return reader.go_on(action, rest) if rest else action

    def _past_a_pick(self, action: Action, parts: Sequence[str], words: "_Words") -> Action | None:
        """With what the first action picks up or puts down, if the others then take an option."""
        if not parts[1:]:
            return None
        ups, downs = (
            {each.id: len(action.taken) for each in words.things_handled(parts[0], verb)}
            for verb in ("take", "drop")
        )
        moves = plot.picking_up(self.world, ups) + plot.putting_down(self.world, downs)
        keys, handled = ups | downs, action.picked | action.dropped
        if not keys or len(moves) < len(keys) or not handled.keys().isdisjoint(keys):
            return None
        picking = action.but(picked=action.picked | ups, dropped=action.dropped | downs)
        turn = Turn(id="", number=0, action=Action(kind="text", text=parts[0]))
        earlier = self.recent
        holding = replace(self, world=fold(self.world, moves), recent=lambda: [turn, *earlier()])
        further = holding.go_on(picking, parts[1:])
        return further if len(further.taken) > len(action.taken) else None


@dataclass(frozen=True)
class _Words:
    """One action's words, against one list of choices."""

    doing: Doing
    listener: str | None

    @property
    def referents(self) -> Referents:
        return self.doing.referents

    @property
    def _may_mean_a_choice(self) -> bool:
        return self.doing.playbook.typed_choices != "never" and self.doing.room > 0

    def whole(self, line: str) -> Found:
        """A label may have several clauses."""
        offer = self._labelled([line]) if self._may_mean_a_choice else None
        return self._by_label(offer) if offer else NOTHING

    def one(self, line: str) -> Found:
        is_plain = is_english(self.doing.playbook.language)
        wordings = self.referents.wordings(line) if is_plain else [line]
        is_said = (
            says
            if is_plain
            else partial(foreign.starts_with, language=self.doing.playbook.language)
        )
        for option in self.doing.at.options if self.doing.room else ():
            if any(is_said(each, phrase) for phrase in option.says for each in wordings):
                return Found([Offered(id=option.id, label=option.label)])
        if not (self._may_mean_a_choice and self.doing.at.offers):
            return NOTHING
        command = self._understood(line)
        # Said to someone, a label's words are as likely an order.
        offer = None if self.listener else self._labelled(wordings) or self._same_command(command)
        by_label = self._by_label(offer) if offer else NOTHING
        if by_label.takes:
            return by_label
        by_deed = self.doing.as_options(command, line)
        agrees = offer is None or any(way.id == offer.id for way in by_deed.takes)
        return by_deed if agrees else by_label

    def things_handled(self, line: str, verb: str) -> list[Entity]:
        """All that such a command names, or none if one is in doubt or is only part of a pile."""
        if self.listener or command_in(with_verb_mended(line)).verb != verb:
            return []
        phrase, near = self._understood(line).thing, self.referents.near
        if verb == "take" and phrase.casefold() in EVERYTHING:
            return [*plot.lying_loose(self.doing.at.game.world)]
        found = [self.referents.one(each, near) for each in things_in(phrase, self.referents.world)]
        things: list[Entity] = [x for x in found if isinstance(x, Item) and not x.count]
        return things if len(things) == len(found) else []

    def thing_by_thing(self, line: str) -> list[str]:
        """To take several things at once is no way round the option that gives one of them."""
        things = (
            self.things_handled(line, "take") if is_english(self.doing.playbook.language) else []
        )
        player = self.referents.world.player_id
        is_several = things[1:] or (things and command_in(line).thing.casefold() in EVERYTHING)
        if not (self._may_mean_a_choice and is_several):
            return [line]
        given = [x for x in things if any(player in ends_of(x, way) for way in self.doing.at.ways)]
        free = " and ".join(each.name for each in things if each not in given)
        names = filter(None, (free, *(each.name for each in given)))
        return [f"take {name}" for name in names] if given else [line]

    def left_to_free_play(self, action: Action, parts: tuple[str, ...]) -> Action:
        """Its first action is spelt out for the narrator, and held to the author's ways."""
        action = action.but(rest=parts if action.taken or parts[1:] else ())
        if not (parts and self.doing.room) or self.doing.at.game.ending:
            return action
        spelt = self.referents.spelt_out(self.doing.in_english(parts[0]))
        action = action.but(command="" if spelt == action.text and not action.taken else spelt)
        talk = Command("talk", self.listener) if self.listener else None
        return self.doing.held_to_the_ways(action, talk or command_in(spelt))

    def _understood(self, line: str) -> Command:
        called = _CALLED.fullmatch(line)
        if called and self.referents.one(called["name"], self.referents.company):
            return Command("talk", called["name"], called["question"], f" {called['question']}")
        command = command_in(self.referents.spelt_out(self.doing.in_english(line)))
        if not self.listener:
            return command
        gift = command._replace(other=command.other or self.listener)
        return gift if command.verb == "give" else Command("other")

    def _labelled(self, wordings: Sequence[str]) -> Offered | None:
        offers, language = self.doing.at.offers, self.doing.playbook.language
        labels = [offer.label for offer in offers]
        places = (
            choice_meant(line, labels, self.doing.prose)
            if is_english(language)
            else foreign.label_meant(line, labels, language)
            for line in wordings
        )
        return next((offers[place] for place in places if place is not None), None)

    def _same_command(self, command: Command) -> Offered | None:
        """`x money` is "Take a good look at your money", as a parser reads them both."""
        if not command.thing or command.topic:
            return None

        def is_same(typed: str, own: str) -> bool:
            meant = self.referents.one(typed, self.referents.near)
            is_alike = name_words(typed) == name_words(own)
            return is_alike or bool(meant and Names(self.referents.world).resolve(own) == meant.id)

        same = [
            offer
            for offer in self.doing.at.offers
            for own in [self.doing.command(offer.label)]
            if own.verb == command.verb and not own.topic
            if is_same(command.thing, own.thing) and is_same(command.other, own.other)
        ]
        return same[0] if len(same) == 1 else None

    def _by_label(self, offer: Offered) -> Found:
        is_sure = (
            self.doing.playbook.typed_choices == "take"
            and not self.doing.at.way(offer).does.is_grave
        )
        return Found([offer]) if is_sure else Found(means=offer.id)
