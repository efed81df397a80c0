"""A game between turns: what is on offer, and the turn that may follow."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fablewire.shared.plot.decks.steps import DECK
from fablewire.shared.plot.interpreter import Canon, Dice, Outcome, Outlook, StoryFault
from fablewire.shared.plot.lines import Argument, as_argument
from fablewire.shared.plot.playbook import Ending, Lead, Option, Playbook
from fablewire.shared.plot.position import Offered, Position
from fablewire.shared.plot.program import INK
from fablewire.shared.world.entities import World


@dataclass(frozen=True)
class Game:
    playbook: Playbook
    position: Position
    world: World

    @classmethod
    def new(cls, playbook: Playbook, seed: str = "") -> "Game":
        """Before its opening: `Game.new(playbook).turn().begin()`."""
        values = {name: variable.start for name, variable in playbook.state.items()}
        position = Position(routine=None, passage=playbook.start, values=values, seed=seed)
        return cls(playbook, position, playbook.world)

    def turn(self, dice: Dice | None = None, canon: Canon | None = None) -> "PlayedTurn":
        """A turn from here, in which nothing has happened yet."""
        return PlayedTurn(self.playbook, self.position, self.world, dice, canon)

    @property
    def ending(self) -> Ending | None:
        return self._outlook.ending

    def choices(self) -> list[Offered]:
        """What is on offer, in order. While something is due, the only way is to read on."""
        if self._outlook.is_due:
            label = self.playbook.manner.say("Continue")
            return [Offered(id=self.playbook.program.read_on, label=label)]
        return [offer for offer in self._outlook.offers if not offer.hidden]

    def open_options(self) -> list[Option]:
        """Hidden ones too."""
        return list(filter(None, map(self._option, self._outlook.offers)))

    def _option(self, offer: Offered) -> Option | None:
        """A script's choice is one if typed words can set it off."""
        step = self.playbook.program.offers.get(offer.offer or offer.id)
        if step is None or not (step.says or step.when_player):
            return self.playbook.option(offer.id)
        label = "" if offer.hidden else offer.label
        return Option(id=offer.id, label=label, says=step.says, when_player=step.when_player)

    def hidden_options(self) -> list[Option]:
        return [option for option in self.open_options() if not option.label]

    def leads(self, entity_ids: Iterable[str]) -> Iterator[Lead]:
        """Those of these characters and places that hold now, filled in. Nothing has proved their
        conditions, so one that has no value, as with a division by zero, does not hold."""
        for lead in (each for key in entity_ids for each in self.playbook.leads_of.get(key, ())):
            with suppress(ArithmeticError, LookupError, TypeError, ValueError):
                if (not lead.if_ or self.turn().holds(lead.if_)) and (text := self.fill(lead.text)):
                    yield Lead(entity_id=lead.entity_id, text=text)

    def fill(self, text: str) -> str:
        """For words that the program does not tell here, and so nothing has proved. If they have
        no value, they are given without their braces."""
        if (words := self.playbook.words.get(text)) is None:
            return text
        try:
            return self.turn().fill(text)
        except StoryFault:
            return "".join(part if isinstance(part, str) else "…" for part in words)

    @cached_property
    def _outlook(self) -> Outlook:
        """Offers that stand as they were made are withdrawn while free play has made them false,
        unless no choice would be left. The proof holds whichever of them a player takes."""
        outlook = self.turn().look()
        if not (self.position.offers and self.playbook.lapsing):
            return outlook
        left = [offer for offer in outlook.offers if not self._has_lapsed(offer)]
        return outlook if all(offer.hidden for offer in left) else outlook._replace(offers=left)

    def _has_lapsed(self, offer: Offered) -> bool:
        if not (tests := self.playbook.lapsing.get(offer.offer or offer.id)):
            return False
        at = self.position.but(locals=offer.locals, stack=offer.stack)
        try:
            return not all(map(Outcome(self.playbook, at, self.world).holds, tests))
        except (ArithmeticError, TypeError):
            return True


class PlayedTurn(Outcome):
    @property
    def game(self) -> Game:
        return Game(self.playbook, self.position, self.world)


def variables_at(playbook: Playbook, position: Position) -> dict[str, Argument]:
    """A script's and those of `state`, as a game is given them."""
    held = playbook.program.variables | position.variables | position.values
    own = {name: value for name, value in held.items() if not name.startswith((INK, DECK))}
    return {name: as_argument(value) for name, value in own.items() if value is not None}


def texts_at(playbook: Playbook, *positions: Position) -> tuple[str, ...]:
    """What the game may have put in text variables, longest first. A player may have typed it.

    Each is on one line, with single spaces. `as_printed` finds it however it was spaced.
    """
    held = {
        " ".join(str(at.values[name]).split())
        for at in positions
        for name, variable in playbook.state.items()
        if variable.text and variable.is_settable and at.values[name] != variable.start
    }
    return tuple(sorted(filter(None, held), key=lambda text: (-len(text), text)))


def as_printed(text: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, text.split())))


def answering(answers: Sequence[bool]) -> Canon:
    """As canon did when a turn was first worked out, so that it comes out the same again."""
    left = iter(answers)
    return lambda _: next(left, None)
