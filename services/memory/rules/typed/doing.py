"""What a command does to the plot: the options that do just that, or the ways that bar it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from fablewire.memory.rules.typed.referents import Referents
from fablewire.memory.rules.typed.ways import Crossroads, Route, Way
from fablewire.shared.api.turns import Action
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Offered
from fablewire.shared.plot.staging import must_stay
from fablewire.shared.text.words import name_words
from fablewire.shared.typed import foreign
from fablewire.shared.typed.choices import choice_meant
from fablewire.shared.typed.commands import Command, command_in
from fablewire.shared.typed.nouns import gift_in, sum_in
from fablewire.shared.typed.words import bare_command, unquoted
from fablewire.shared.world.entities import Entity, Item, Location


class Found(NamedTuple):
    """What one action comes to."""

    takes: Sequence[Offered | Way] = ()
    means: str | None = None
    is_over: bool = True
    """False if its options only bring the player to where it can be done."""


NOTHING: Final = Found()


@dataclass(frozen=True)
class Doing:
    """Holds commands against one list of choices."""

    referents: Referents
    prose: str
    room: int
    """How many more options the turn may take."""

    @property
    def at(self) -> Crossroads:
        return self.referents.at

    @property
    def playbook(self) -> Playbook:
        return self.at.game.playbook

    def command(self, line: str) -> Command:
        return command_in(self.in_english(line))

    def in_english(self, line: str) -> str:
        return foreign.in_english(line, self.playbook.manner.phrases) or line

    def held_to_the_ways(self, action: Action, command: Command) -> Action:
        """What free play must be told of the author's ways, to answer a command that is none."""
        at = self.at
        if command.verb == "talk":
            person = self.referents.person(command.thing)
            is_heard = person in self.referents.company or not command.thing or action.to
            return action.but(ways=self._topics(person)) if is_heard else action
        if command.verb not in ("go", "leave", "exits"):
            return action
        stays = must_stay(self.playbook, at.game.position)
        place = self._place(command.thing) if command.verb == "go" else None
        if place and place.id != at.game.world.player.location_id:
            routes = at.routes_to(place.id)
            if not (routes or at.is_shut(place.id)):
                is_far = place not in self.referents.exits and at.can_walk_to(place.id)
                return action.but(walks_to=place.id) if is_far else action
            ways = [route[0] for route in routes] or at.signposts()
            if stays and not ways:
                return action  # A model may say why.
            return action.but(barred=True, ways=_labels(ways))
        exits = (each.id for each in self.referents.exits)
        shut = tuple(key for key in exits if at.is_shut(key) and not at.routes_to(key))
        ways = at.signposts() if stays or shut else []
        return action.but(shut=shut, ways=_labels(ways))

    def _topics(self, person: Entity | None) -> tuple[str, ...]:
        """The labels that name them, and those of words that they would be there to hear."""

        def is_theirs(offer: Offered) -> bool:
            if person in self.referents.named_in(offer.label):
                return True
            own = self.command(offer.label)
            if own.verb != "talk" and unquoted(offer.label) == offer.label:
                return False
            if person and own.thing and self.referents.person(own.thing) not in (None, person):
                return False
            cast = self.at.way(offer).does.cast if person and self.referents.company[1:] else ()
            return not (person and cast) or person.id in cast

        return tuple(dict.fromkeys(x.label for x in self.at.offers if is_theirs(x)))

    def as_options(self, command: Command, line: str) -> Found:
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
        return NOTHING

    def _by_route(self, routes: Sequence[Route]) -> Found:
        """One of several is only suggested, and so is a grave one."""
        routes = [route for route in routes if len(route) <= self.room]
        if len(routes) == 1 and not routes[0][-1].does.is_grave:
            return Found(routes[0])
        return next((Found(means=route[0].id) for route in routes if not route[1:]), NOTHING)

    def _place(self, phrase: str) -> Entity | None:
        return self.referents.one(
            phrase, self.referents.exits, self.referents.world.every(Location)
        )

    def _routes_to_meet(self, person: Entity) -> list[Route]:
        """To a conversation with them, or else to where they are."""
        at, book = self.at, self.playbook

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
            if place.id == self.at.place == self.at.game.world.player.location_id:
                stays = (w for w in self.at.ways if w.does.returns and not w.does.place)
                return self._by_route([(way,) for way in stays if way.is_a_step])
            return self._by_route(self.at.routes_to(place.id))
        person = self.referents.person(phrase)
        return self._by_route(self._routes_to_meet(person)) if person else NOTHING

    def _leave(self, command: Command) -> Found:
        left = self.referents.one(command.thing, self.referents.near)
        if command.thing and (left is None or left.kind == "object"):
            return NOTHING
        ways = self.at.ways_out()
        if command.other:
            ways = [way for way in ways if way.does.returns or "back" in name_words(way.label)]
        is_wandering = self.at.place != self.at.game.world.player.location_id
        is_one_of_many = is_wandering or ways[1:] or self.referents.exits[1:]
        if is_one_of_many and not all(way.does.returns for way in ways):
            return NOTHING
        return self._by_route([(way,) for way in ways])

    def _talk(self, command: Command, line: str) -> Found:
        referents = self.referents
        person = referents.person(command.thing)
        if command.thing and not person:
            return NOTHING
        verb = "tell" if bare_command(line).casefold().startswith("tell") else "ask"
        is_here = person in referents.company if person else bool(referents.company)
        if command.topic and is_here and (offer := self._asked(verb + command.topic, person)):
            return self._by_route([(self.at.way(offer),)])
        if person is None and referents.company[1:]:
            return NOTHING
        person = person or next(iter(referents.company), None)
        found = self._by_route(self._calls_on(person)) if person else NOTHING
        return found._replace(is_over=not command.topic)

    def _asked(self, question: str, person: Entity | None) -> Offered | None:
        """The option that asks this, of them if they are named."""
        at, labels = self.at, []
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
        labels = (each.show for each in self.playbook.state.values() if each.show and not thing)
        sums = {label: n for label in labels if (n := sum_in(what, label)) is not None}
        if not (thing or sums) or (whom and person is None):
            return NOTHING
        takers = {person.id} if person else {each.id for each in referents.company}

        def is_with_them(way: Way) -> bool:
            named = {each.id for each in referents.named_in(way.label)}
            return not takers.isdisjoint(named | way.does.cast)

        def gives(way: Way) -> bool:
            if thing is None:
                pays = any(sums.get(label) in (0, by) for label, by in way.does.spends)
                return pays and is_with_them(way) and not way.does.stop
            ends = ends_of(thing, way)
            return not takers.isdisjoint(ends) or (None in ends and is_with_them(way))

        if person and person not in referents.company:
            routes = self._calls_on(person)
            can = [r for r in routes if r[-1].beyond and any(map(gives, r[-1].beyond.ways))]
            return self._by_route(can)._replace(is_over=False)
        if routes := self.at.routes(gives, self.room):
            # A player who has named no sum has not agreed to this one.
            return Found(means=routes[0][0].id) if 0 in sums.values() else self._by_route(routes)
        # To give it away would shut an option that shows it to them.
        shows = (way for way in self.at.ways if thing in referents.named_in(way.label))
        return next((Found(means=way.id) for way in shows if is_with_them(way)), NOTHING)

    def _handle(self, command: Command) -> Found:
        world, is_taking = self.referents.world, command.verb == "take"
        thing = self.referents.one(command.thing, self.referents.near)
        if not isinstance(thing, Item):
            return NOTHING
        end = world.player_id if is_taking else world.player.location_id
        ways = [way for way in self.at.ways if end in ends_of(thing, way)]
        # There may be more to getting it from someone than the player has said.
        if ways and is_taking and world.holder_of(thing):
            is_held = world.holder_of(thing) == world.player
            return NOTHING if is_held else Found(means=ways[0].id)
        # Nor is to take it to agree to a price.
        if ways and all(way.does.spends and way.command.verb != command.verb for way in ways):
            return Found(means=ways[0].id)
        return self._by_route([(way,) for way in ways])


def _labels(ways: Sequence[Way]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(way.label for way in ways))


def ends_of(thing: Entity, way: Way) -> set[str | None]:
    """Where the option puts it."""
    own = {thing.id, thing.pile_id} if isinstance(thing, Item) else set()
    return {place for key, place in way.does.moves if key in own}
