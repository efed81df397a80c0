"""Writing tests for what no test reaches.

Each follows the proof's routes from one unread part to the next, and then to an ending.
Every step is played as it is written, so a test is kept only for what it was seen to reach.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Final

import yaml

from fablewire.cli.story_tests.cases import Case, CaseStep, Expectations, Rolls
from fablewire.cli.story_tests.running import CaseResult, Impossible, hidden, name_of, offered, take
from fablewire.cli.story_tests.scratch_game import CaseGame, ScratchStory
from fablewire.polish.proving.directions import Directions, GaveUp
from fablewire.polish.proving.parts import Part
from fablewire.shared.diagnostics import RouteStep
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.staging import canon_says, scene_at
from fablewire.shared.typed.choices import says
from fablewire.shared.world.effects import Effect

_TRIES: Final = 3
"""A route knows nothing of the schedule, or of what is read from prose, and can go wrong."""
_NEED: Final = re.compile(r"(not )?(\w+)\((.*)\)", re.DOTALL)


async def cases_for(
    unread: Sequence[Part], story: ScratchStory, names: Iterable[str]
) -> list[CaseResult]:
    """`names` are those of the tests that there are already."""
    playbook, left, written = story.playbook, set(unread), list[CaseResult]()
    if playbook.is_open_world or not unread:
        return []
    directions = Directions(playbook)
    for first in (part for part in directions.in_turn(left) if part in left):
        if route := _route(directions, Game.new(playbook), first):
            result = await _played(route, directions, left, story)
            written += [result] if result.read & left else []
            left -= result.read
    return _named(_needed(written, set(unread)), Counter(names))


def _route(directions: Directions, game: Game, part: Part | None) -> list[RouteStep]:
    with suppress(GaveUp):
        if found := directions.route(game, part):
            return found.steps
    return []


async def _played(
    route: Sequence[RouteStep], directions: Directions, left: Set[Part], story: ScratchStory
) -> CaseResult:
    play, steps = await story.begin(rolls=route[0].rolls), list[CaseStep]()
    rolls = _used(route[0].rolls, Game.new(story.playbook), play)
    await _follow(route[1:], play, steps)
    for part in (*directions.in_turn(left), None):
        for _ in range(_TRIES):
            if play.turn.ending or part in play.read:
                break
            if not (route := _route(directions, play.game, part)):
                break
            await _follow(route, play, steps)
    ending, state = play.turn.ending, play.game.position.values
    checks = Expectations(
        ending=name_of(ending, story.playbook) if ending else "",
        state={name: state[name] for name, each in story.playbook.state.items() if each.show},
        offers=None if ending else tuple(_name(offer.id, play) for offer in play.offers),
    )
    return CaseResult(Case("", tuple(steps), checks, rolls=rolls), play.read)


async def _follow(route: Iterable[RouteStep], play: CaseGame, steps: list[CaseStep]) -> None:
    """As far as it can be played."""

    async def take_and_note(step: CaseStep, rolls: tuple[int, ...] = ()) -> None:
        await play.load_dice(rolls)
        before = play.game
        await take(step, play)
        steps.append(replace(step, rolls=_used(rolls, before, play)))

    read_on = play.game.playbook.program.read_on
    with suppress(Impossible):
        for turn in route:
            if effects := tuple(chain(*(_meeting(need, play.game) for need in turn.canon))):
                await take_and_note(CaseStep("effects", effects=effects))
            if turn.id != read_on and any(offer.id == read_on for offer in play.offers):
                await take_and_note(CaseStep("choose", _name(read_on, play)))
            if turn.kind != "free":
                await take_and_note(_step(turn, play), turn.rolls)
                continue
            await take_and_note(CaseStep("free", values=turn.moved))
            if any(offer.id == read_on for offer in play.offers):
                await take_and_note(CaseStep("choose", _name(read_on, play)), turn.rolls)


def _used(rolls: tuple[int, ...], before: Game, play: CaseGame) -> Rolls:
    """A draw's is given as its card, which an edit to the deck will not change."""
    used, action = rolls[: len(rolls) - len(play.game.position.loaded)], play.turn.action
    if not (used and before.playbook.decks):
        return used
    turn = replace(before, position=before.position.but(loaded=used)).turn()
    if action.kind == "opening":
        turn.begin()
    elif action.kind == "enter":
        turn.enter(action.entry)
    elif action.kind == "set":
        turn.set(action.values)
    else:
        turn.take(action.choice_id or "")
    cards = {n: key for n, key in turn.picks.items() if not key.isdigit()}
    return tuple(cards.get(n, face) for n, face in enumerate(used))


def _step(turn: RouteStep, play: CaseGame) -> CaseStep:
    game = play.game
    if turn.kind == "set":
        return CaseStep("set", values={turn.id: (game.position.values | turn.changed)[turn.id]})
    if turn.kind == "enter":
        return CaseStep("enter", turn.id)
    option = hidden(turn.id, play)
    for phrase in option.says if option and "text" in game.playbook.input else ():
        heard = (o for o in game.open_options() if any(says(phrase, each) for each in o.says))
        if next(heard, None) == option and not (offered(phrase, play) or phrase.isdigit()):
            return CaseStep("type", phrase)
    return CaseStep("choose", _name(turn.id, play))


def _name(key: str, play: CaseGame) -> str:
    """Its label, if that is enough to tell it by."""
    labels = (offer.label.strip() for offer in play.offers if offer.id == key)
    return next((x for x in labels if (found := offered(x, play)) and found.id == key), key)


def _meeting(need: str, game: Game) -> Iterator[Effect]:
    """The effect that stands in for free play, if canon is not as a route needs it to be."""
    ((denied, test, key),) = _NEED.findall(need)
    world, scene = game.world, scene_at(game.playbook, game.position)
    if canon_says(world, scene, test, key) != bool(denied):
        return
    if test == "alive":
        yield {"set": key, "alive": not denied}
    elif test == "at":
        yield {"move": world.player_id, "to": None if denied else key}
    else:
        place = world.player_id if test == "carrying" else world.player.location_id
        yield {"move": key, "to": None if denied else place or world.player_id}


def _needed(results: Sequence[CaseResult], wanted: Set[Part]) -> list[CaseResult]:
    """Without any test that reaches nothing but what the others do."""
    readers, kept = Counter(part for each in results for part in each.read & wanted), []
    for result in results:
        if all(readers[part] > 1 for part in result.read & wanted):
            readers.subtract(result.read & wanted)
        else:
            kept.append(result)
    return kept


def _named(results: Iterable[CaseResult], taken: Counter[str]) -> list[CaseResult]:
    named = []
    for result in results:
        name = stem = result.case.checks.ending or "Part of the way"
        while taken[name]:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] += 1
        named.append(replace(result, case=replace(result.case, name=name)))
    return named


def as_yaml(case: Case) -> str:
    """An item of the file's list."""
    checks, lines = case.checks, [f"- name: {_yaml(case.name)}"]
    if case.rolls:
        lines.append(f"  rolls: {_yaml(list(case.rolls))}")
    if case.steps:
        lines += ["  play:", *(f"    - {_yaml(_written(step))}" for step in case.steps)]
    for key, value in (("ending", checks.ending), ("state", checks.state)):
        if value:
            lines.append(f"  {key}: {_yaml(value)}")
    if checks.offers is not None:
        lines.append(f"  offers: {_yaml(list(checks.offers))}")
    return "\n".join(lines) + "\n"


def _written(step: CaseStep) -> object:
    if step.move == "choose" and not step.rolls:
        return step.words
    move = step.words or step.values or [dict(effect) for effect in step.effects]
    return {step.move: move} | ({"rolls": list(step.rolls)} if step.rolls else {})


def _yaml(value: object) -> str:
    """On one line."""
    is_text = isinstance(value, str)
    text = yaml.safe_dump(
        [value], default_flow_style=not is_text, allow_unicode=True, sort_keys=False, width=1 << 30
    ).rstrip("\n")
    if len(text.splitlines()) > 1:
        return json.dumps(value, ensure_ascii=False)
    return text.removeprefix("- ") if is_text else text[1:-1]
