"""Carrying a game's part in a script over to a newer version.

Its calls and its pending choices go to their heirs, and so do its variables and counts.
Nothing is told or chosen. Whatever cannot be found for sure refuses the upgrade.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from fablewire.memory.rules.upgrades.decks import pointers_kept
from fablewire.memory.rules.upgrades.past import History, renamed_in, renamed_turn, renamed_values
from fablewire.memory.rules.upgrades.upgrading import incompatible
from fablewire.shared.plot.expressions import CANON_TESTS, Expression
from fablewire.shared.plot.game import Game, answering
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Frame, Offered, Position
from fablewire.shared.plot.program import (
    INK,
    Call,
    Count,
    End,
    Instruction,
    OfferChoice,
    Program,
    Stop,
    expressions_of,
    leads_to,
    place_of,
    within,
)
from fablewire.shared.plot.values.data import Datum, Items, Reference, spell
from fablewire.shared.plot.versions.heirs import Heirs

_OF_THE_MOMENT: Final = ("roll", "offered", *CANON_TESTS)
"""Leaves that cannot be asked again between turns."""


class _Site(NamedTuple):
    routine: str
    number: int
    step: Instruction


def is_in_script(at: Position) -> bool:
    return bool(at.stack or at.offers or (at.routine or "").startswith(INK))


def with_state(
    old: Playbook, new: Playbook, at: Position, history: History, heirs: Heirs
) -> Position:
    """With the script's variables and counts as the new version has them, and still in its place.

    A variable may have moved between the script and `state`.
    """
    program, starts = new.program, renamed_values(old.program.variables, heirs)
    held = starts | renamed_values(at.variables | at.values, heirs)
    variables: dict[str, Datum] = {}
    for name, start in program.variables.items():
        if name in held and name not in new.state:
            value, was = held[name], starts.get(name, held[name])
            if name.startswith(INK):
                # What is left of a shuffle that has been edited is dealt afresh.
                variables[name] = value if start == was else start
            elif _kind(was) is _kind(start):
                variables[name] = _carried(value, name, program, heirs)
            elif value != was:
                raise incompatible(f'"{name}" is {spell(value)}, and now holds another kind.')
    values = {k: v for k, v in held.items() if k in new.state and isinstance(v, int | str)}
    counted = _counted(program)
    counts = {k: n for k, n in at.counts.items() if k in counted}
    dates = {key: date for key, date in at.dates.items() if counted.get(key)}
    at = at.but(values=values, variables=variables, counts=counts, dates=dates)
    return _with_new_counts(old, new, at, history, heirs)


def with_place(
    old: Playbook, new: Playbook, was: Position, found: Position, heirs: Heirs
) -> Position:
    """`found` has all but the place in the script, and the choices that wait there."""
    mover = _Mover(old.program, new, found, heirs)
    offers = mover.offers(was.offers)
    routine, step = mover.halt(was, offers)
    return found.but(
        routine=routine,
        step=step,
        offers=offers,
        locals=mover.locals(was.locals) if offers else {},
        stack=offers[-1].stack if offers else (),
    )


def might_be(name: str, heirs: Heirs) -> tuple[str, ...]:
    """Of a count."""
    path = name.removeprefix(INK)
    flows = (*heirs.might_be("knot", path), *heirs.might_be("stitch", path))
    return *heirs.might_be("place", name), *(INK + each for each in flows)


def label_of(program: Program, offer: str) -> str:
    return next((x.text for x in program.lines if x.offer == offer and x.kind == "label"), "")


class _Mover:
    def __init__(self, old: Program, playbook: Playbook, found: Position, heirs: Heirs) -> None:
        self._old, self._new, self._heirs = old, playbook.program, heirs
        self._playbook, self._found = playbook, found
        self._old_homes, self._homes = old.homes, self._new.homes
        self._earlier = {
            heir: step for key, step in old.offers.items() if (heir := heirs.of("place", key))
        }

    def offers(self, pending: Iterable[Offered]) -> tuple[Offered, ...]:
        """Those made in one place are made again there, as far as that has no effect."""
        moved = list(map(self._moved, pending))
        made = (x for run in self._passes(moved) for x in self._menu({n: moved[n] for n in run}))
        seen, numbered = Counter[str](), []
        for _, offer in sorted(made, key=lambda each: each[0]):
            seen[offer.id] += 1
            again = offer.but(id=f"{offer.id}#{seen[offer.id]}", offer=offer.id)
            numbered.append(again if seen[offer.id] > 1 else offer)
        return tuple(numbered)

    def halt(self, was: Position, offers: Sequence[Offered]) -> tuple[str, int]:
        """Any of a script's stops waits for the offers, and any `DONE` for an entry. A game that
        has ended has its ending."""
        if was.offers and all(offer.hidden for offer in offers):
            raise incompatible("None of the choices that the player has would be open.")
        step = self._old.code(was.routine or "")[was.step].step
        if isinstance(step, End | Stop) and step.id:
            step = step.but(id=self._heirs.of("ending", step.id) or step.id)
        last = offers and (offers[-1].offer or offers[-1].id)
        first = self._homes[last] if last else self._heirs.name(was.routine or "")
        routines = sorted(self._new.routines, key=lambda routine: routine != first)
        for routine, number, there in _sites(self._new, routines):
            waits = isinstance(there, Stop) and there.empty
            is_idle = self._new.entries and isinstance(step, Stop) and waits == step.empty
            if waits if offers else is_idle or there.but(at=None) == step.but(at=None):
                return routine, number
        raise incompatible("The story no longer ends where this game did.")

    def locals(self, held: Mapping[str, Datum]) -> dict[str, Datum]:
        return {name: _carried(each, name, self._new, self._heirs) for name, each in held.items()}

    def _moved(self, offer: Offered) -> Offered:
        what = f'The choice "{offer.label}", which the player has,'
        key = self._heirs.of("place", offer.offer or offer.id)
        if not key or self._new.offers[key].fallback:
            others = [
                label_of(self._new, x) for x in might_be(offer.offer or offer.id, self._heirs)
            ]
            doubt = f', unless it is now "{others[0]}", which is not sure' if others else ""
            raise incompatible(f"{what} is gone{doubt}.")
        if not self._has_stayed(key):
            raise incompatible(f"{what} is no longer among the same choices.")
        was, now = self._earlier[key].to, self._new.offers[key].to
        needs = self._new.live_locals[now] - self._old.live_locals[was]
        _must_hold(needs, offer.locals, f'The choice "{offer.label}"')
        stack = tuple(map(self._frame, offer.stack))
        return offer.but(id=key, offer="", locals=self.locals(offer.locals), stack=stack)

    def _has_stayed(self, key: str) -> bool:
        """Its routine is the same one. Or a gather has come or gone, and it is still in its knot,
        beside all the choices that it was and no other that there was."""
        home, now = self._old_homes[self._earlier[key].id], self._homes[key]
        if self._heirs.name(home) == now:
            return True
        pairs = ((self._old_homes[was.id], self._homes[x]) for x, was in self._earlier.items())
        is_near = self._heirs.name(_knot(home)) == _knot(now)
        return is_near and all((one == home) == (other == now) for one, other in pairs)

    def _passes(self, pending: Sequence[Offered]) -> list[list[int]]:
        """Their places in the list, grouped by the run of one routine that made them."""
        passes: list[list[int]] = []
        latest: dict[str, list[int]] = {}
        for number, offer in enumerate(pending):
            temps = {name: each for name, each in offer.locals.items() if name[0] != "$"}
            key = repr((self._homes[offer.id], temps, offer.stack))
            if key not in latest or any(pending[n].id == offer.id for n in latest[key]):
                passes.append([])
                latest[key] = passes[-1]
            latest[key].append(number)
        return passes

    def _menu(self, run: Mapping[int, Offered]) -> Iterator[tuple[int, Offered]]:
        """What that routine offers now. Each is given the place of the last pending one."""
        place, first = next(iter(run.items()))
        steps, held = self._new.routines[self._homes[first.id]], {x.id: x for x in run.values()}
        order = (x.id for x in within(steps) if isinstance(x, OfferChoice) and x.id in held)
        places = dict(zip(order, run, strict=False))
        home = self._old_homes[self._earlier[first.id].id]
        for step in within(steps):
            if not isinstance(step, OfferChoice) or step.fallback:
                continue
            place, was = places.get(step.id, place), self._earlier.get(step.id)
            # One that has come from other choices is new here.
            was = was if was and self._old_homes[was.id] == home else None
            was = was and was.but(if_=was.if_ and _renamed(was.if_, self._heirs))
            pending = [held[step.id]] if step.id in places else []
            is_same_test = was is not None and was.if_ == step.if_
            made: Sequence[Offered] = ()
            if was and _terms(was) == _terms(step):
                made = pending
            elif step in steps and self._can_be_asked(step, first):
                if pending or not is_same_test:
                    made = self._asked(step.but(if_=None) if is_same_test else step, first)
            elif was and is_same_test and was.hidden == step.hidden:
                # Its new words cannot be worked out between turns, so it keeps the old for now.
                made = pending
            elif pending:
                what = f'The choice "{pending[0].label}", which the player has,'
                raise incompatible(f"{what} has changed, and cannot be offered again for sure.")
            yield from ((place, each) for each in made)

    def _can_be_asked(self, step: OfferChoice, beside: Offered) -> bool:
        parts = [part for each in expressions_of(step) for part in each.parts()]
        own = {str(part.value) for part in parts if part.op == "local"}
        needs = own | self._new.live_locals[step.to]
        is_pure = not any(part.op in _OF_THE_MOMENT for part in parts)
        return is_pure and all(name in beside.locals and name[0] != "$" for name in needs)

    def _asked(self, step: OfferChoice, beside: Offered) -> Sequence[Offered]:
        alone = {INK: (step, Stop(empty="end"))}
        program = Program(routines=alone, variables=self._new.variables, lists=self._new.lists)
        at = self._found.but(
            routine=INK, step=0, offers=(), locals=beside.locals, stack=beside.stack
        )
        game = Game(self._playbook.but(program=program), at, self._playbook.world)
        try:
            return game.turn().look().offers
        except StoryFault as fault:
            raise incompatible(str(fault)) from None

    def _frame(self, frame: Frame) -> Frame:
        """Its call is the same one of as many like it: in its routine, or else in its knot."""
        call = self._old.code(frame.routine)[frame.step].step
        called = leads_to(call) if isinstance(call, Call) else None
        heirs = None if called is None else [self._heirs.name(each) for each in called]
        own, place = self._heirs.name(frame.routine) or "", place_of(frame.routine)
        was, now = ([frame.routine], [own])
        if own not in self._new.routines or not _calls(heirs, self._new, now):
            there = self._heirs.name(INK + place)
            was = [name for name in self._old.routines if place_of(name) == place]
            now = [name for name in self._new.routines if INK + place_of(name) == there]
        before, after = _calls(called, self._old, was), _calls(heirs, self._new, now)
        what = f'The call from "{place or "the top of the script"}", which the player is within,'
        if len(before) != len(after) or not before:
            raise incompatible(f"{what} cannot be found again for sure.")
        site = after[[site[:2] for site in before].index((frame.routine, frame.step))]
        needs = self._new.read_after(*site[:2])
        if site.routine.startswith(INK):
            kept = self.locals(frame.locals)
        else:
            kept = pointers_kept(frame.locals, self._playbook, self._heirs)
        before_too = self._old.read_after(frame.routine, frame.step)
        _must_hold(needs - (before_too - frame.locals.keys()), kept, what)
        return Frame(routine=site.routine, step=site.number, locals=kept)


def _with_new_counts(
    old: Playbook, new: Playbook, at: Position, history: History, heirs: Heirs
) -> Position:
    """Only what a script reads is counted. For the rest, the game is played again."""
    if new.program.counts_turns and not old.program.counts_turns:
        at = at.but(turns=sum(len(x.action.taken) + bool(x.action.entry) for x, _ in history))
    known = {heirs.name(key): is_dated for key, is_dated in _counted(old.program).items()}
    places = {heirs.name(routine): routine for routine in old.program.routines}
    unknown = [
        key
        for key, is_dated in _counted(new.program).items()
        if key in places and key.startswith(INK) and (key not in known or is_dated > known[key])
    ]
    again = _played_again(new, history, renamed_in(old, history, heirs)) if unknown else None
    if again and all(again.counts.get(key) == n for key, n in at.counts.items() if key in known):
        return at.but(
            counts=at.counts | {key: again.counts[key] for key in unknown if key in again.counts},
            dates=at.dates | {key: again.dates[key] for key in unknown if key in again.dates},
        )
    lines = (span.id for _, then in history for span in then.spans if span.id)
    told = {place_of(old.program.knot_of_line.get(key, key)).partition(".")[0] for key in lines}
    for knot in (place_of(places[key]).partition(".")[0] for key in unknown):
        if knot in told:
            raise incompatible(f'The script now counts visits in "{knot}", and this game did not.')
    return at


def _played_again(
    new: Playbook, history: History, renamed: Mapping[str, Mapping[str, str]]
) -> Position | None:
    if not history:
        return None
    game = Game.new(new, history[0][1].position.seed)
    with suppress(StoryFault):
        for turn, standing in history:
            action = renamed_turn(turn, renamed).action
            played = game.turn(canon=(canon := answering(standing.answers)))
            if action.kind == "opening":
                played.begin()
            elif action.kind == "enter":
                if action.entry not in new.program.entries:
                    return None
                played.enter(action.entry)
            elif action.kind == "set":
                played.set(action.values)
            game = played.game
            for key in action.taken:
                if all(each.id != key for each in game.turn().look().offers):
                    return None
                game = game.turn(canon=canon).take(key).game
        return game.position
    return None


def _counted(program: Program) -> dict[str, bool]:
    """With whether each is dated."""
    return {step.name: step.dated for step in program.steps if isinstance(step, Count)}


def _kind(value: Datum) -> type:
    return type(value) if isinstance(value, str | Items) else int


def _carried(value: Datum, name: str, new: Program, heirs: Heirs) -> Datum:
    gone: list[str] = []
    if isinstance(value, Items):
        gone = [item for item in value.items if item not in new.list_table.values]
        if not gone:
            return new.list_table.of(value.as_added, tuple(x for x in value.of if x in new.lists))
    elif isinstance(value, Reference) and value.frame is None:
        if heir := heirs.of("variable", value.ref):
            return value.but(ref=heir)
        gone = [value.ref]
    elif isinstance(value, str) and value.startswith(f"{INK}->"):
        if (heir := heirs.name(value)) in new.routines:
            return heir
        gone = [value.removeprefix(INK)]
    if gone and not name.startswith("$"):
        raise incompatible(f'"{name}" holds "{gone[0]}", which is gone.')
    return None if gone else value


def _must_hold(needs: Iterable[str], held: Mapping[str, Datum], what: str) -> None:
    if lacking := sorted(name for name in needs if name not in held and name[0] != "$"):
        raise incompatible(f'{what} now needs "{lacking[0]}", which this game never set.')


def _sites(program: Program, routines: Iterable[str]) -> Iterator[_Site]:
    for routine in routines:
        yield from (_Site(routine, n, each.step) for n, each in enumerate(program.code(routine)))


def _calls(
    to: Sequence[str | None] | None, program: Program, routines: Iterable[str]
) -> list[_Site]:
    sites = _sites(program, routines)
    return [x for x in sites if isinstance(x.step, Call) and leads_to(x.step) == to]


def _knot(routine: str) -> str:
    return INK + place_of(routine).partition(".")[0]


def _renamed(test: Expression, heirs: Heirs) -> Expression:
    if test.op in ("count", "since", "routine"):
        return test.but(value=heirs.name(str(test.value)))
    if test.op == "var":
        return test.but(value=heirs.of("variable", str(test.value)))
    return test.but(args=tuple(_renamed(each, heirs) for each in test.args))


def _terms(offer: OfferChoice) -> tuple[object, ...]:
    """All that decides whether, and how, it is offered. A captured label is told by its id."""
    is_captured = any(part.op == "local" for x in expressions_of(offer) for part in x.parts())
    return offer.if_, offer.label, offer.tags, offer.hidden, is_captured and offer.id
