"""The play rule of a story file: what its beats, options and hubs mean, said as a program.

A passage or a hub is told, and then jumps to its **stop**. A stop takes the first `auto` option
that is open, or else makes the offers. An option jumps back to a stop, or on to a hub or a passage.

Hubs and the story's own options are reached from many places, and are written once. They find
their way back through local variables that name routines, so the program is linear in the story.

A card is a hub that a draw leads to. Whatever draws first names, in a local variable of the deck's,
where to go once the card is over. So a card that draws another leaves nothing to return to.

Stored positions hold the names of these routines and variables. They must never change.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Final, Literal

from fablewire.shared.plot.decks.steps import AFTER, DECK, draw_of, is_in_deck, noting, recent
from fablewire.shared.plot.expressions import Expression, constant, denied, every, says_something
from fablewire.shared.plot.program import (
    ASIDES,
    INK,
    START,
    Assign,
    Branch,
    Call,
    Count,
    Draw,
    Drawable,
    End,
    Gather,
    Instruction,
    Jump,
    OfferChoice,
    Program,
    Return,
    Source,
    Stage,
    Stop,
    Tell,
)
from fablewire.shared.plot.values.data import Datum

if TYPE_CHECKING:
    from fablewire.shared.plot.playbook import Beat, Card, Choice, Deck, Option, Passage, Playbook

BACK: Final = "back"
ONWARD: Final = "onward"

STOP: Final = "stop"
"""Like `BACK` and `ONWARD`, a variable that names a routine: the stop where the player is."""
_MENU: Final = "menu"
"""The offers of that stop, to be made once none of the story's own `auto` options is open."""
_REJOIN: Final = "rejoin"
"""The way back to that stop from a card, if one of the story's own options draws it."""
POINTERS: Final = (STOP, BACK, ONWARD, _MENU, _REJOIN)
CLOSED: Final = "closed"
"""The beat's options are over, and its ways on are open whatever its `until` says."""
PASSED_OVER: Final = "passed_over"
"""The beat's `if` did not hold, so its options stay closed after a visit to a hub."""
_SILENT: Final = "silent"
"""The passage has told nothing yet, and is passed through if it tells nothing at all."""

AFTER_THE_OPENING: Final = {"routine": START, "step": 1}
"""Where a story with no plot waits."""

HUB_STOP: Final = "hub-stop:"
ENTRY_OVER: Final = "entry-over"
SCRIPT_GOES_ON: Final = "script-goes-on"
"""The `stop` of an option that is taken at a script's choices, which then stand as they were."""
ANYWHERE: Final = "anywhere"
_ANYWHERE_AUTO: Final = "anywhere-auto"
_AT_A_CARD: Final = "-at-a-card"
"""Follows either name, for those of the story's own options that are open while a card is."""

Sources = Mapping[tuple[str, str], Source]
"""Where each beat, hub, option and path is written, by its kind and id."""


def entrance(passage: str) -> str:
    return f"passage:{passage}"


def stop_of(passage: str, hub: str | None = None) -> str:
    return HUB_STOP + hub if hub else f"stop:{passage}"


def menu_of(stop: str) -> str:
    return f"menu:{stop}"


def way_into(hub: str) -> str:
    """For the game, if the hub is an entry."""
    return f"entry:{hub}"


def ended_by(option: str) -> str:
    return f"ending:{option}"


def rejoining(stop: str) -> str:
    return f"{_REJOIN}:{stop}"


def _onward_from(passage: str) -> str:
    return f"onward:{passage}"


def waiting_at(
    passage: str, hub: str | None, closed: bool, passed_over: bool
) -> tuple[str, dict[str, Datum]]:
    """The routine and the local variables of a player who is at this place in the outline."""
    stop = stop_of(passage, hub)
    ways = {STOP: stop, BACK: stop_of(passage), ONWARD: _onward_from(passage)}
    ways[_REJOIN] = rejoining(stop)
    return stop, {**ways, CLOSED: passed_over if hub else closed, PASSED_OVER: passed_over}


def waiting_in_entry(hub: str) -> tuple[str, dict[str, Datum]]:
    """The same, in a hub that an entry has led to."""
    stop = stop_of("", hub)
    return stop, {STOP: stop, _REJOIN: rejoining(stop), BACK: ENTRY_OVER, ONWARD: ENTRY_OVER}


def lowered(playbook: "Playbook", sources: Sources | None = None) -> "Playbook":
    """With the program that its outline means, beside its script's if it has one."""
    return playbook.but(program=_Lowering(playbook, sources or {}).program())


class _Lowering:
    def __init__(self, playbook: "Playbook", sources: Sources) -> None:
        self._playbook, self._sources = playbook, sources
        self._routines = {
            name: steps for name, steps in playbook.program.routines.items() if name.startswith(INK)
        }
        self._anywhere = playbook.options_by_place.get((None, None), [])
        self._has_onward = any(option.go == ONWARD for option in playbook.options)
        shared = {option.go for option in playbook.options if option.draw or not option.beat}
        self._pointers = shared & {BACK, ONWARD}
        if any(not (option.go or option.ending) for option in self._anywhere):
            self._pointers.add(STOP)
        if any(option.draw and not (option.go or option.ending) for option in self._anywhere):
            self._pointers.add(_REJOIN)
        self._at_a_card = [
            option
            for option in self._anywhere
            if playbook.decks and not option.draw and (option.auto or not option.go)
        ]
        self._has_closable = False
        self._texts = {name for name, variable in playbook.state.items() if variable.text}

    def program(self) -> Program:
        playbook = self._playbook
        first = Jump(to=entrance(playbook.start)) if playbook.start else Stop()
        own_start = playbook.program.routines[START] if playbook.is_scripted else None
        self._routines[START] = own_start or (Tell(part="opening"), first)
        for passage in playbook.passages:
            if passage.beats and not (passage.variant_of or passage.precedes):
                self._add_passage(passage)
        for hub in (hub for hub in playbook.hubs if hub.id not in playbook.cards):
            self._add_hub(hub)
            if playbook.program.entries.get(hub.id) == way_into(hub.id):
                self._add_entry(hub)
        for deck in playbook.decks:
            self._add_deck(deck)
        self._add_anywhere()
        draws = {name: "" for deck in playbook.decks for name in recent(deck)}
        program = playbook.program.with_variables(playbook.program.variables | draws)
        return program.with_routines(self._routines)

    def _add(self, name: str, steps: Iterable[Instruction]) -> None:
        self._routines[name] = tuple(steps)

    def _at(self, told: "Beat") -> Source | None:
        return self._sources.get((told.role if told.role in ("option", "hub") else "beat", told.id))

    def _point(self, at: Source | None, routines: Mapping[str, str]) -> list[Instruction]:
        wanted = (each for each in routines if each in self._pointers)
        return [_set(each, _routine(routines[each]), at) for each in wanted]

    def _told(self, part: Literal["beat", "hub", "option"], told: "Beat") -> list[Instruction]:
        at, dice = self._at(told), count(1)
        steps: list[Instruction] = []
        for each in told.do:
            value = _with_dice(each.value, lambda: f"{part}:{told.id}:{next(dice)}")
            steps.append(Assign(name=each.name, value=value, at=at))
        steps.append(Tell(part=part, id=told.id, at=at))
        return [*steps, Call(to=f"{INK}>{told.run}", at=at)] if told.run else steps

    def _labelled(self, label: str) -> Expression | None:
        """A choice whose label comes to nothing is not offered."""
        words = self._playbook.words.get(label)
        return None if words is None else says_something(words, self._texts)

    # Passages

    def _add_passage(self, passage: "Passage") -> None:
        last, ways = self._playbook.beat(passage.beats[-1]), self._playbook.exits(passage.id)
        own, at = self._playbook.options_by_place.get((last.id, None), []), self._at(last)
        may_stay = self._has_onward and not (passage.ending or _is_lone(ways))
        is_closable = bool((last.if_ or may_stay) and (last.until or own or passage.ending))
        self._has_closable |= is_closable
        stop, onward = stop_of(passage.id), _onward_from(passage.id)
        ways_back = self._point(at, {BACK: stop, ONWARD: onward})
        draw = [*ways_back, *self._drawing(last, self._rejoining(passage.id))] if last.draw else []
        told = self._passage(passage, is_closable, draw)
        self._add(entrance(passage.id), [*told, Jump(to=stop, at=at)])
        if passage.ending:
            if draw and ONWARD in self._pointers:
                self._add(onward, [Jump(to=stop, at=at)])
            named = next((key for key in passage.beats if self._playbook.beat(key).ending), None)
            end = End(id=named or passage.id, part="beat" if named else None, at=at)
            untold = _when(_local(PASSED_OVER), [end.but(untold=True)], at) if last.if_ else ()
            self._add(stop, [*untold, end])
            return
        closed = _local(CLOSED) if is_closable else None
        may_leave = last.until and (_either(closed, last.until) if closed else last.until)
        offers = [self._way_on(way, may_leave, at) for way in ways]
        roams = self._anywhere or any(o.draw or o.go not in (None, BACK, ONWARD) for o in own)
        pointers = [*ways_back, *self._point_home(at, passage.id)] if roams else []
        self._add_stop(stop, pointers, own, closed and denied(closed), offers, at)
        for option in own:
            self._add_option(option, {STOP: stop, BACK: stop, ONWARD: onward})
        # An upgrade can leave a player in a hub that their beat no longer leads to.
        if ONWARD in self._pointers or any(option.go == ONWARD for option in own):
            self._add(onward, _onward(ways, stop, is_closable, at))

    def _passage(
        self, passage: "Passage", is_closable: bool, draw: Sequence[Instruction]
    ) -> Iterator[Instruction]:
        playbook, key = self._playbook, passage.id
        beats = [playbook.beat(each) for each in passage.beats]
        at = self._at(beats[0])
        places = (beat.location for beat in beats if beat.location and not beat.if_)
        yield Stage(move="enter", id=key, place=next(places, None), at=at)
        for residue in playbook.residue(key):
            lines = [Tell(part="residue", id=each, at=at) for each in residue.beats]
            yield from _when(_held(residue.requires), [_heading(residue, at), *lines], at)
        # A variant has its passage's beats, and only its colour is its own.
        for form in playbook.variants(key) or [passage]:
            yield from _when(_held(form.requires), [_heading(form, at)], at)
        silent_ways = [way for way in playbook.exits(key) if way.auto]
        if silent_ways:
            yield _set(_SILENT, constant(True), at)
        for beat in beats:
            at, told = self._at(beat), self._told("beat", beat)
            untold: list[Instruction] = []
            if silent_ways:
                told.append(_set(_SILENT, constant(False), at))
            if is_closable and beat is beats[-1]:
                # The options of a beat that is passed over are passed over with it.
                told += (_set(name, constant(False), at) for name in (CLOSED, PASSED_OVER))
                untold += (_set(name, constant(True), at) for name in (CLOSED, PASSED_OVER))
            yield from _when(beat.if_, [*told, *draw] if beat is beats[-1] else told, at, untold)
        for way in silent_ways:
            is_silent = every(_local(_SILENT), _held(way.requires))
            yield from _when(is_silent, [Jump(to=entrance(way.to), at=at)], at)

    def _way_on(self, way: "Choice", is_open: Expression | None, at: Source | None) -> OfferChoice:
        return OfferChoice(
            id=way.id,
            to=entrance(way.to),
            if_=every(is_open, _held(way.requires), way.if_, self._labelled(way.label)),
            grants=way.grants,
            at=self._sources.get(("path", way.grants[0]), at) if way.grants else at,
        )

    # Hubs and options

    def _add_hub(self, hub: "Beat") -> None:
        stop, at = stop_of("", hub.id), self._at(hub)
        reopened = [_set(CLOSED, _local(PASSED_OVER), at)] * self._has_closable
        self._add(f"hub:{hub.id}", [*reopened, *self._told("hub", hub), *self._to_stop(hub)])
        own = self._playbook.options_by_place.get((None, hub.id), [])
        self._add_stop(stop, self._point_home(at, "", hub.id), own, None, [], at)
        for option in own:
            self._add_option(option, {STOP: stop})

    def _to_stop(self, hub: "Beat") -> list[Instruction]:
        if hub.draw:
            return self._drawing(hub, self._rejoining("", hub.id))
        return [Jump(to=stop_of("", hub.id), at=self._at(hub))]

    def _add_entry(self, hub: "Beat") -> None:
        """One with no options of its own is a bark, and does not stop for the story's."""
        at = self._at(hub)
        self._add(ENTRY_OVER, [Return()])
        pointers = self._point(at, {BACK: ENTRY_OVER, ONWARD: ENTRY_OVER})
        if (None, hub.id) in self._playbook.options_by_place:
            steps = [*pointers, Jump(to=f"hub:{hub.id}", at=at)]
        elif hub.draw:
            steps = [*pointers, *self._told("hub", hub), *self._drawing(hub, _routine(ENTRY_OVER))]
        else:
            steps = [*self._told("hub", hub), Return(at=at)]
        self._add(way_into(hub.id), steps)

    def _add_anywhere(self) -> None:
        for suffix, options in {"": self._anywhere, _AT_A_CARD: self._at_a_card}.items():
            if autos := self._autos(options, None):
                onward = Jump(to=_local(_MENU), at=autos[-1].at)
                self._add(_ANYWHERE_AUTO + suffix, [*autos, onward])
            if offers := self._offers(options, None):
                self._add(ANYWHERE + suffix, offers)
        asides = [option for option in self._anywhere if option.is_aside]
        if self._playbook.script and (offers := self._offers(asides, None)):
            self._add(ASIDES, [_set(STOP, _routine(SCRIPT_GOES_ON), None), *offers, Stop()])
            self._add(SCRIPT_GOES_ON, [Stop()])
        for option in self._anywhere:
            self._add_option(option, {})

    def _add_stop(
        self,
        stop: str,
        pointers: Sequence[Instruction],
        own: Sequence["Option"],
        is_open: Expression | None,
        ways: Sequence[OfferChoice],
        at: Source | None,
        suffix: str = "",
    ) -> None:
        steps = [*pointers, *self._point(at, {STOP: stop}), *self._autos(own, is_open)]
        anywhere = self._at_a_card if suffix else self._anywhere
        shared = [Gather(to=ANYWHERE + suffix, at=at)] * any(not o.auto for o in anywhere)
        menu: list[Instruction] = [*self._offers(own, is_open), *shared, *ways]
        menu.append(Stop(resume=stop, at=at))
        if any(option.auto for option in anywhere):
            self._add(stop, [*steps, *_autos_before(menu_of(stop), suffix, at)])
            self._add(menu_of(stop), menu)
        else:
            self._add(stop, [*steps, *menu])

    def _autos(self, options: Sequence["Option"], is_open: Expression | None) -> list[Instruction]:
        return [
            step
            for option in options
            if option.auto
            for at in [self._at(option)]
            for step in _when(self._open(option, is_open), [Jump(to=_taking(option), at=at)], at)
        ]

    def _offers(self, options: Sequence["Option"], is_open: Expression | None) -> list[OfferChoice]:
        return [
            OfferChoice(
                id=option.id,
                to=_taking(option),
                if_=self._open(option, is_open),
                hidden=not option.label,
                at=self._at(option),
            )
            for option in options
            if not option.auto
        ]

    def _open(self, option: "Option", is_open: Expression | None) -> Expression | None:
        is_once = not option.again or (option.auto and option.hub not in self._playbook.cards)
        is_fresh = denied(Expression(op="took", value=option.id)) if is_once else None
        return every(is_open, is_fresh, option.if_, self._labelled(option.label))

    def _add_option(self, option: "Option", known: Mapping[str, str]) -> None:
        """Where its place does not make a destination `known`, a variable does."""
        at, go = self._at(option), option.go or STOP
        steps: list[Instruction] = [Count(name=option.id, at=at), *self._told("option", option)]
        to: str | Expression = known.get(go) or _local(go)
        deck = self._playbook.deck_of.get(option.hub or "")
        leaving: list[Instruction] = []
        if deck and not option.ending:
            steps.append(Stage(move="rejoin", at=at))
        if option.ending:
            to = ended_by(option.id)
            self._add(to, [End(id=option.id, part="option", at=at)])
        elif option.go in (BACK, ONWARD):
            leaving = [Stage(move=BACK if go == BACK else ONWARD, id=option.id, at=at)]
        elif option.go:
            to = f"hub:{go}"
            steps.insert(0, Stage(move="aside", at=at))
        elif deck:
            to = _local(AFTER + deck.id)
        onward = self._drawing(option, self._after(option, to)) if option.draw else []
        self._add(_taking(option), [*steps, *(onward or [*leaving, Jump(to=to, at=at)])])

    # Decks

    def _after(self, option: "Option", to: str | Expression) -> Expression:
        """Where an option leads once the card that it draws is over. No option's id is in the name
        of that routine, unless it ends the story."""
        if option.go in (BACK, ONWARD):
            staged = Stage(move=BACK if option.go == BACK else ONWARD, id=option.go)
            self._add(to := f"go:{option.go}", [staged, Jump(to=_local(option.go))])
        elif not (option.go or option.ending or option.hub in self._playbook.cards):
            if option.beat or option.hub:
                return self._rejoining(self._passage_of.get(option.beat, ""), option.hub)
            to = _local(_REJOIN)
        return _routine(to) if isinstance(to, str) else to

    @cached_property
    def _passage_of(self) -> dict[str | None, str]:
        places = (
            each for each in self._playbook.passages if not (each.variant_of or each.precedes)
        )
        return {passage.beats[-1]: passage.id for passage in places}

    def _rejoining(self, passage: str, hub: str | None = None) -> Expression:
        stop = stop_of(passage, hub)
        staged = Stage(move="rejoin", id=hub) if hub else Stage(move="back", id=passage)
        self._add(rejoining(stop), [staged, Jump(to=stop)])
        return _routine(rejoining(stop))

    def _point_home(
        self, at: Source | None, passage: str, hub: str | None = None
    ) -> list[Instruction]:
        is_wanted = _REJOIN in self._pointers
        return [_set(_REJOIN, self._rejoining(passage, hub), at)] if is_wanted else []

    def _drawing(self, told: "Beat", then: Expression) -> list[Instruction]:
        at, pointer = self._at(told), AFTER + told.draw
        pointing = [] if then == _local(pointer) else [_set(pointer, then, at)]
        return [*pointing, Jump(to=DECK + told.draw, at=at)]

    def _add_deck(self, deck: "Deck") -> None:
        """What the drawer has just done may open an `auto` option, which comes before any card."""
        at, draws, key = self._sources.get(("deck", deck.id)), recent(deck), deck.id
        first: list[Instruction] = [Jump(to=draw_of(key), at=at)]
        if any(option.auto for option in self._at_a_card):
            first = self._point(at, {STOP: DECK + key})
            first += _autos_before(draw_of(key), _AT_A_CARD, at)
        self._add(DECK + key, first)
        cards = tuple(self._add_card(card, key, draws) for card in deck.cards)
        draw = Draw(
            id=key, die=DECK + key, cards=cards, hand=deck.hand, empty=f"empty:{key}", at=at
        )
        self._add(draw_of(key), [draw, *[Stop(at=at)] * bool(deck.hand)])
        self._add(draw.empty, [*noting(None, draws, at), Jump(to=_local(AFTER + key), at=at)])

    def _add_card(self, card: "Card", deck: str, draws: list[str]) -> Drawable:
        """One with no options is over once it has been told."""
        hub, after, name = self._playbook.hub(card.id), _local(AFTER + deck), f"hub:{card.id}"
        at, own = self._at(hub), self._playbook.options_by_place.get((None, card.id), [])
        steps: list[Instruction] = [Count(name=card.id, at=at), *noting(card, draws, at)]
        steps += (Stage(move="aside", at=at), *self._told("hub", hub))
        if own:
            self._add(name, [*steps, *self._to_stop(hub)])
            self._add_stop(stop_of("", card.id), [], own, None, [], at, _AT_A_CARD)
        else:
            onward = self._drawing(hub, after) if hub.draw else [Jump(to=after, at=at)]
            self._add(name, [*steps, Stage(move="rejoin", at=at), *onward])
        for option in own:
            self._add_option(option, {})
        is_open = every(*is_in_deck(card, draws), hub.if_, self._labelled(card.label))
        return Drawable(id=card.id, to=name, if_=is_open, weight=card.weight, once=not card.again)


def _autos_before(menu: str, suffix: str, at: Source | None) -> list[Instruction]:
    return [_set(_MENU, _routine(menu), at), Jump(to=_ANYWHERE_AUTO + suffix, at=at)]


def _onward(
    ways: Sequence["Choice"], stop: str, is_closable: bool, at: Source | None
) -> Iterator[Instruction]:
    """A lone way on that decides nothing is taken at once."""
    if _is_lone(ways):
        yield Jump(to=entrance(ways[0].to), at=at)
        return
    if is_closable:
        yield _set(CLOSED, constant(True), at)
    leaving = [
        step
        for way in ways
        if not way.grants
        for step in _when(_held(way.requires), [Jump(to=entrance(way.to), at=at)], at)
    ]
    if leaving:
        open_ways = Expression(
            op="sum", args=tuple(_held(way.requires) or constant(True) for way in ways)
        )
        yield from _when(Expression(op="==", args=(open_ways, constant(1))), leaving, at)
    yield Jump(to=stop, at=at)


def _is_lone(ways: Sequence["Choice"]) -> bool:
    return len(ways) == 1 and not (ways[0].requires or ways[0].grants)


def _taking(option: "Option") -> str:
    return f"option:{option.id}"


def _heading(passage: "Passage", at: Source | None) -> Tell:
    return Tell(part="passage", id=passage.id, at=at)


def _when(
    test: Expression | None,
    then: Sequence[Instruction],
    at: Source | None,
    otherwise: Sequence[Instruction] = (),
) -> Sequence[Instruction]:
    if test is None:
        return then
    # To validate one, pydantic would build the schema of every kind of step a second time.
    return [Branch.model_construct(if_=test, then=tuple(then), otherwise=tuple(otherwise), at=at)]


def _set(name: str, value: Expression, at: Source | None) -> Assign:
    return Assign(name=name, value=value, local=True, at=at)


def _local(name: str) -> Expression:
    return Expression(op="local", value=name)


def _routine(name: str) -> Expression:
    return Expression(op="routine", value=name)


def _either(one: Expression, other: Expression) -> Expression:
    return one if other == constant(False) else Expression(op="or", args=(one, other))


def _held(flags: Sequence[str]) -> Expression | None:
    return every(*(Expression(op="holds", value=flag) for flag in flags)) if flags else None


def _with_dice(value: Expression, name: Callable[[], str]) -> Expression:
    """Each roll in the story is a die of its own."""
    if value.op == "roll":
        return value.but(die=name())
    return value.but(args=tuple(_with_dice(each, name) for each in value.args))
