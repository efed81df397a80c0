"""What a typed line, or the line that a click speaks, does to the plot by its words alone.

The line is cut into its actions. Each in turn is held against what the last one opened:

1. an option's `says`, which always takes it;
2. a label's words, which take it if the story has `typed_choices: take`, and else suggest it;
3. what the command does: it is the option that goes there, gives that, or asks that of them.

It stops at the first action that takes nothing, which is left to free play, or after three options.
Only what is merely picked up does not stop it, if an option follows.
Only what is open is ever taken, and what is grave, or is one of several, is only suggested.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple

from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import plot
from fablewire.memory.rules.typed.referents import Recent, Referents
from fablewire.memory.rules.typed.ways import MOST_TAKEN, Crossroads, Route, Way
from fablewire.shared.api.turns import Action, Turn
from fablewire.shared.language.tags import is_english
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Offered
from fablewire.shared.plot.staging import must_stay
from fablewire.shared.text.words import name_words
from fablewire.shared.typed import foreign
from fablewire.shared.typed.choices import choice_meant, says
from fablewire.shared.typed.commands import Command, actions_in, command_in, with_verb_mended
from fablewire.shared.typed.nouns import EVERYTHING, gift_in, sum_in, things_in
from fablewire.shared.typed.words import bare_command
from fablewire.shared.world.canon import fold
from fablewire.shared.world.entities import Entity, Item, Location, World
from fablewire.shared.world.names import Names

_CALLED: Final = re.compile(r"(?P<name>[^,]{1,60}), (?P<question>.+\?)", re.DOTALL)


class Found(NamedTuple):
    """What one action comes to."""

    takes: Sequence[Offered | Way] = ()
    means: str | None = None
    is_over: bool = True
    """False if its options only bring the player to where it can be done."""


_NOTHING: Final = Found()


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
        if words.command(line).verb == "again" and not words.listener:
            lines = (turn.action for turn in self.recent() if turn.action.text)
            last = next((a for a in lines if words.command(a.text).verb != "again"), action)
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
        return _Words(referents, self.prose, listener, MOST_TAKEN - len(action.taken))

    def _went_on(self, action: Action, parts: Sequence[str], words: "_Words") -> Action:
        whole = words.whole(" and ".join(parts)) if parts[1:] else _NOTHING
        if parts and whole == _NOTHING:
            parts = (*words.thing_by_thing(parts[0]), *parts[1:])
        found = whole if whole != _NOTHING else words.one(parts[0]) if parts else _NOTHING
        rest = () if whole != _NOTHING else tuple(parts[bool(found.takes) and found.is_over :])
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
        """With what the first action picks up, if the others then take an option."""
        keys = [each.id for each in words.things_taken(parts[0])] if parts[1:] else []
        moves = plot.picking_up(self.world, keys)
        if not keys or len(moves) < len(keys) or not action.picked.keys().isdisjoint(keys):
            return None
        picking = action.but(picked=action.picked | dict.fromkeys(keys, len(action.taken)))
        turn = Turn(id="", number=0, action=Action(kind="text", text=parts[0]))
        earlier = self.recent
        holding = replace(self, world=fold(self.world, moves), recent=lambda: [turn, *earlier()])
        further = holding.go_on(picking, parts[1:])
        return further if len(further.taken) > len(action.taken) else None


@dataclass(frozen=True)
class _Words:
    """One action's words, against one list of choices."""

    referents: Referents
    prose: str
    listener: str | None
    room: int
    """How many more options the turn may take."""

    @property
    def _at(self) -> Crossroads:
        return self.referents.at

    @property
    def _playbook(self) -> Playbook:
        return self._at.game.playbook

    @property
    def _may_mean_a_choice(self) -> bool:
        return self._playbook.typed_choices != "never" and self.room > 0

    def command(self, line: str) -> Command:
        return command_in(self._in_english(line))

    def whole(self, line: str) -> Found:
        """A label may have several clauses."""
        offer = self._labelled([line]) if self._may_mean_a_choice else None
        return self._by_label(offer) if offer else _NOTHING

    def one(self, line: str) -> Found:
        is_plain = is_english(self._playbook.language)
        wordings = self.referents.wordings(line) if is_plain else [line]
        is_said = (
            says if is_plain else partial(foreign.starts_with, language=self._playbook.language)
        )
        for option in self._at.options if self.room else ():
            if any(is_said(each, phrase) for phrase in option.says for each in wordings):
                return Found([Offered(id=option.id, label=option.label)])
        if not (self._may_mean_a_choice and self._at.offers):
            return _NOTHING
        command = self._understood(line)
        # Said to someone, a label's words are as likely an order.
        offer = None if self.listener else self._labelled(wordings) or self._same_command(command)
        by_label = self._by_label(offer) if offer else _NOTHING
        if by_label.takes:
            return by_label
        by_deed = self._by_deed(command, line)
        agrees = offer is None or any(way.id == offer.id for way in by_deed.takes)
        return by_deed if agrees else by_label

    def things_taken(self, line: str) -> list[Entity]:
        """All that a `take` names, or none if one is in doubt or is only part of a pile."""
        if self.listener or command_in(with_verb_mended(line)).verb != "take":
            return []
        phrase, near = self._understood(line).thing, self.referents.near
        if phrase.casefold() in EVERYTHING:
            return [*plot.lying_loose(self._at.game.world)]
        found = [self.referents.one(each, near) for each in things_in(phrase, self.referents.world)]
        things: list[Entity] = [x for x in found if isinstance(x, Item) and not x.count]
        return things if len(things) == len(found) else []

    def thing_by_thing(self, line: str) -> list[str]:
        """To take several things at once is no way round the option that gives one of them."""
        things = self.things_taken(line) if is_english(self._playbook.language) else []
        player = self.referents.world.player_id
        is_several = things[1:] or (things and command_in(line).thing.casefold() in EVERYTHING)
        if not (self._may_mean_a_choice and is_several):
            return [line]
        given = [x for x in things if any(player in _ends_of(x, way) for way in self._at.ways)]
        free = " and ".join(each.name for each in things if each not in given)
        names = filter(None, (free, *(each.name for each in given)))
        return [f"take {name}" for name in names] if given else [line]

    def left_to_free_play(self, action: Action, parts: tuple[str, ...]) -> Action:
        """Its first action is spelt out for the narrator, and held to the author's ways."""
        action = action.but(rest=parts if action.taken or parts[1:] else ())
        if not (parts and self.room) or self._at.game.ending:
            return action
        spelt = self.referents.spelt_out(self._in_english(parts[0]))
        action = action.but(command="" if spelt == action.text and not action.taken else spelt)
        command, at = command_in(spelt), self._at
        if command.verb not in ("go", "leave", "exits") or self.listener:
            return action
        stays = must_stay(self._playbook, at.game.position)
        place = self._place(command.thing) if command.verb == "go" else None
        if place and place.id != at.game.world.player.location_id:
            routes = at.routes_to(place.id)
            if not (routes or at.is_shut(place.id)):
                return action
            ways = [route[0] for route in routes] or at.signposts()
            if stays and not ways:
                return action  # A model may say why.
            return action.but(barred=True, ways=_labels(ways))
        exits = (each.id for each in self.referents.exits)
        shut = tuple(key for key in exits if at.is_shut(key) and not at.routes_to(key))
        ways = at.signposts() if stays or shut else []
        return action.but(shut=shut, ways=_labels(ways))

    def _in_english(self, line: str) -> str:
        return foreign.in_english(line, self._playbook.manner.phrases) or line

    def _understood(self, line: str) -> Command:
        called = _CALLED.fullmatch(line)
        if called and self.referents.one(called["name"], self.referents.company):
            return Command("talk", called["name"], called["question"], f" {called['question']}")
        command = command_in(self.referents.spelt_out(self._in_english(line)))
        if not self.listener:
            return command
        gift = command._replace(other=command.other or self.listener)
        return gift if command.verb == "give" else Command("other")

    # A label's words

    def _labelled(self, wordings: Sequence[str]) -> Offered | None:
        offers, language = self._at.offers, self._playbook.language
        labels = [offer.label for offer in offers]
        places = (
            choice_meant(line, labels, self.prose)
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
            for offer in self._at.offers
            for own in [self.command(offer.label)]
            if own.verb == command.verb and not own.topic
            if is_same(command.thing, own.thing) and is_same(command.other, own.other)
        ]
        return same[0] if len(same) == 1 else None

    def _by_label(self, offer: Offered) -> Found:
        is_sure = self._playbook.typed_choices == "take" and not self._at.way(offer).does.is_grave
        return Found([offer]) if is_sure else Found(means=offer.id)

    # What a command does

    def _by_deed(self, command: Command, line: str) -> Found:
        match command.verb:
            case "go":
                return self._go(command.thing)
            case "leave":
                return self._leave(command)
            case "talk":
                return self._talk(command, line)
            case "give":
                return self._give(command)
            case "take" | "drop":
                return self._handle(command)
        return _NOTHING

    def _by_route(self, routes: Sequence[Route]) -> Found:
        """One of several is only suggested, and so is a grave one."""
        routes = [route for route in routes if len(route) <= self.room]
        if len(routes) == 1 and not routes[0][-1].does.is_grave:
            return Found(routes[0])
        return next((Found(means=route[0].id) for route in routes if not route[1:]), _NOTHING)

    def _place(self, phrase: str) -> Entity | None:
        return self.referents.one(
            phrase, self.referents.exits, self.referents.world.every(Location)
        )

    def _routes_to_meet(self, person: Entity) -> list[Route]:
        """To a conversation with them, or else to where they are."""
        at, book = self._at, self._playbook

        def is_with_them(way: Way) -> bool:
            beyond, does = way.beyond, way.does
            if not beyond or does.returns or does.decides or does.is_grave:
                return False
            hub = beyond.game.position.hub
            is_theirs = person in self.referents.named_in(way.label)
            is_theirs |= bool(hub) and person.id in book.hub(hub or "").entities
            return is_theirs and (does.is_repeatable or way.command.verb in ("go", "talk"))

        hub = at.game.position.hub
        if person in self.referents.company and hub and person.id in book.hub(hub).entities:
            return []
        return at.routes(is_with_them) or at.routes_to(at.game.world.location_of(person.id))

    def _calls_on(self, person: Entity) -> list[Route]:
        """A word for someone who is elsewhere does not move the plot on, to fetch them."""
        routes = self._routes_to_meet(person)
        if person in self.referents.company:
            return routes
        return [r for r in routes if all(w.does.is_repeatable or w.does.returns for w in r)]

    def _go(self, phrase: str) -> Found:
        if place := self._place(phrase):
            if place.id == self._at.place == self._at.game.world.player.location_id:
                stays = (w for w in self._at.ways if w.does.returns and not w.does.place)
                return self._by_route([(way,) for way in stays if way.is_a_step])
            return self._by_route(self._at.routes_to(place.id))
        person = self.referents.person(phrase)
        return self._by_route(self._routes_to_meet(person)) if person else _NOTHING

    def _leave(self, command: Command) -> Found:
        left = self.referents.one(command.thing, self.referents.near)
        if command.thing and (left is None or left.kind == "object"):
            return _NOTHING
        ways = self._at.ways_out()
        if command.other:
            ways = [way for way in ways if way.does.returns or "back" in name_words(way.label)]
        is_wandering = self._at.place != self._at.game.world.player.location_id
        is_one_of_many = is_wandering or ways[1:] or self.referents.exits[1:]
        if is_one_of_many and not all(way.does.returns for way in ways):
            return _NOTHING
        return self._by_route([(way,) for way in ways])

    def _talk(self, command: Command, line: str) -> Found:
        referents = self.referents
        person = referents.person(command.thing)
        if command.thing and not person:
            return _NOTHING
        verb = "tell" if bare_command(line).casefold().startswith("tell") else "ask"
        is_here = person in referents.company if person else bool(referents.company)
        if command.topic and is_here and (offer := self._asked(verb + command.topic, person)):
            return self._by_route([(self._at.way(offer),)])
        if person is None and referents.company[1:]:
            return _NOTHING
        person = person or next(iter(referents.company), None)
        found = self._by_route(self._calls_on(person)) if person else _NOTHING
        return found._replace(is_over=not command.topic)

    def _asked(self, question: str, person: Entity | None) -> Offered | None:
        """The option that asks this, of them if they are named."""
        at, labels = self._at, []
        for offer in at.offers:
            own = self.command(offer.label)
            addressee = self.referents.person(own.thing) if own.verb == "talk" else None
            is_theirs = own.verb == "talk" and (not (person and addressee) or addressee == person)
            labels.append(f"{offer.label.split()[0]}{own.topic}" if is_theirs and own.topic else "")
        place = choice_meant(question, labels, self.prose)
        if place is None:
            return None
        cast = at.way(at.offers[place]).does.cast
        return at.offers[place] if not (person and cast) or person.id in cast else None

    def _give(self, command: Command) -> Found:
        referents, world = self.referents, self.referents.world
        what, whom = gift_in(command, world)
        thing = referents.one(what, world.items_at(world.player_id))
        person = referents.person(whom)
        labels = (each.show for each in self._playbook.state.values() if each.show and not thing)
        sums = {label: n for label in labels if (n := sum_in(what, label)) is not None}
        if not (thing or sums) or (whom and person is None):
            return _NOTHING
        takers = {person.id} if person else {each.id for each in referents.company}

        def is_with_them(way: Way) -> bool:
            named = {each.id for each in referents.named_in(way.label)}
            return not takers.isdisjoint(named | way.does.cast)

        def gives(way: Way) -> bool:
            if thing is None:
                pays = any(sums.get(label) in (0, by) for label, by in way.does.spends)
                return pays and is_with_them(way) and not way.does.stop
            ends = _ends_of(thing, way)
            return not takers.isdisjoint(ends) or (None in ends and is_with_them(way))

        if person and person not in referents.company:
            routes = self._calls_on(person)
            can = [r for r in routes if r[-1].beyond and any(map(gives, r[-1].beyond.ways))]
            return self._by_route(can)._replace(is_over=False)
        if routes := self._at.routes(gives, self.room):
            # A player who has named no sum has not agreed to this one.
            return Found(means=routes[0][0].id) if 0 in sums.values() else self._by_route(routes)
        # To give it away would shut an option that shows it to them.
        shows = (way for way in self._at.ways if thing in referents.named_in(way.label))
        return next((Found(means=way.id) for way in shows if is_with_them(way)), _NOTHING)

    def _handle(self, command: Command) -> Found:
        world, is_taking = self.referents.world, command.verb == "take"
        thing = self.referents.one(command.thing, self.referents.near)
        if not isinstance(thing, Item):
            return _NOTHING
        end = world.player_id if is_taking else world.player.location_id
        ways = [way for way in self._at.ways if end in _ends_of(thing, way)]
        # There may be more to getting it from someone than the player has said.
        if ways and is_taking and world.holder_of(thing):
            is_held = world.holder_of(thing) == world.player
            return _NOTHING if is_held else Found(means=ways[0].id)
        # Nor is to take it to agree to a price.
        if ways and all(way.does.spends and way.command.verb != command.verb for way in ways):
            return Found(means=ways[0].id)
        return self._by_route([(way,) for way in ways])


def _labels(ways: Sequence[Way]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(way.label for way in ways))


def _ends_of(thing: Entity, way: Way) -> set[str | None]:
    """Where the option puts it."""
    own = {thing.id, thing.pile_id} if isinstance(thing, Item) else set()
    return {place for key, place in way.does.moves if key in own}
