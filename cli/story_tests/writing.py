"""Writing tests for what no test reaches.

Each starts on the proof's route to the first part that is unread, and tours the story from there.
Every step is played as it is written, so a test is kept only for what it was seen to reach.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Final

import yaml

from fablewire.cli.story_tests.cases import Case, Checks, Step
from fablewire.cli.story_tests.running import Impossible, Result, hidden, offered, take
from fablewire.cli.story_tests.sitting import Sitting, Stage
from fablewire.polish.proving.parts import Directions, Part
from fablewire.polish.proving.tour import Tour
from fablewire.shared.diagnostics import RouteStep
from fablewire.shared.domain.effects import Effect
from fablewire.shared.domain.game import READ_ON, Game
from fablewire.shared.domain.staging import canon_says, scene_at
from fablewire.shared.typed.choices import says

_ROUTES_TRIED: Final = 4
_PLANS_IN_VAIN: Final = 3
"""The planners know nothing of the schedule, or of what is read from prose, and can be wrong."""
_NEED: Final = re.compile(r"(not )?(\w+)\((.*)\)", re.DOTALL)


async def cases_for(unread: Sequence[Part], stage: Stage, names: Iterable[str]) -> list[Result]:
    """`names` are those of the tests that there are already."""
    playbook, left, written = stage.playbook, set(unread), list[Result]()
    if not (playbook.start and unread):
        return []
    tour, directions = Tour(playbook), Directions(playbook, playbook.start)

    async def finds_more(route: Sequence[RouteStep]) -> bool:
        result = await _played(route, tour, left, stage)
        if news := result.read & left:
            written.append(result)
            left.difference_update(news)
        return bool(news)

    for goal in (part for part in unread if part in left):
        for route in islice(directions.routes_to(goal), _ROUTES_TRIED):
            if await finds_more(route) and goal not in left:
                break
    # A story may be too large for the proof to give routes.
    while left and await finds_more([RouteStep(kind="opening")]):
        pass
    return _named(_needed(written, set(unread)), Counter(names))


async def _played(route: Sequence[RouteStep], tour: Tour, left: Set[Part], stage: Stage) -> Result:
    sitting, steps = await stage.begin(rolls=route[0].rolls), list[Step]()
    rolls = _used(route[0].rolls, sitting)
    await _follow(route[1:], sitting, steps)
    plans = Counter[tuple[str | None, int]]()
    while not sitting.turn.ending:
        unread = left - sitting.read
        plans[so_far := (sitting.game.position.passage, len(unread))] += 1
        if plans[so_far] > _PLANS_IN_VAIN or not (plan := tour.next_steps(sitting.game, unread)):
            break
        await _follow(plan, sitting, steps)
    ending, state = sitting.turn.ending, sitting.game.position.values
    checks = Checks(
        ending=ending.title if ending else "",
        state={name: state[name] for name, each in stage.playbook.state.items() if each.show},
        offers=None if ending else tuple(_name(offer.id, sitting) for offer in sitting.offers),
    )
    return Result(Case("", tuple(steps), checks, rolls=rolls), sitting.read)


async def _follow(route: Iterable[RouteStep], sitting: Sitting, steps: list[Step]) -> None:
    """As far as it can be played."""

    async def play(step: Step, rolls: tuple[int, ...] = ()) -> None:
        await sitting.load_dice(rolls)
        await take(step, sitting)
        steps.append(replace(step, rolls=_used(rolls, sitting)))

    with suppress(Impossible):
        for turn in route:
            if effects := tuple(chain(*(_meeting(need, sitting.game) for need in turn.canon))):
                await play(Step("effects", effects=effects))
            if turn.id != READ_ON and any(offer.id == READ_ON for offer in sitting.offers):
                await play(Step("choose", _name(READ_ON, sitting)))
            await play(_step(turn, sitting), turn.rolls)


def _used(rolls: tuple[int, ...], sitting: Sitting) -> tuple[int, ...]:
    return rolls[: len(rolls) - len(sitting.game.position.loaded)]


def _step(turn: RouteStep, sitting: Sitting) -> Step:
    game = sitting.game
    if turn.kind == "set":
        return Step("set", values={turn.id: (game.position.values | turn.changed)[turn.id]})
    option = hidden(turn.id, sitting)
    for phrase in option.says if option and "text" in game.playbook.input else ():
        heard = (o for o in game.open_options() if any(says(phrase, each) for each in o.says))
        if next(heard, None) == option and not (offered(phrase, sitting) or phrase.isdigit()):
            return Step("type", phrase)
    return Step("choose", _name(turn.id, sitting))


def _name(key: str, sitting: Sitting) -> str:
    """Its label, if that is enough to tell it by."""
    labels = (offer.label.strip() for offer in sitting.offers if offer.id == key)
    return next((x for x in labels if (found := offered(x, sitting)) and found.id == key), key)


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


def _needed(results: Sequence[Result], wanted: Set[Part]) -> list[Result]:
    """Without any test that reaches nothing but what the others do."""
    readers, kept = Counter(part for each in results for part in each.read & wanted), []
    for result in results:
        if all(readers[part] > 1 for part in result.read & wanted):
            readers.subtract(result.read & wanted)
        else:
            kept.append(result)
    return kept


def _named(results: Iterable[Result], taken: Counter[str]) -> list[Result]:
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


def _written(step: Step) -> object:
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
