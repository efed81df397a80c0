"""Playing a test, and saying where it parts from the story."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Final

from pydantic import ValidationError

from fablewire.cli.story_tests.cases import (
    Case,
    CaseStep,
    Expectations,
    as_call,
    labels_of,
    loosely,
)
from fablewire.cli.story_tests.scratch_game import CaseGame, ScratchStory
from fablewire.polish.proving.parts import Part
from fablewire.shared.api.requests import Choose, Enter, Say, SetValues
from fablewire.shared.api.turns import Offer, Turn
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.lines import GameCommand, Line
from fablewire.shared.plot.playbook import Ending, Option, Playbook
from fablewire.shared.plot.program import INK
from fablewire.shared.plot.values.data import Datum, Value, spell

_STRAIGHT: Final = str.maketrans("‘’“”–—", "''\"\"--")
_LONGEST_QUOTE: Final = 300


class Impossible(Exception):
    """A step cannot be played. The message says why."""


@dataclass(frozen=True)
class CaseFailure:
    line: int
    step: int | None
    """From 1. None for what the test expects at its end."""
    reason: str
    offers: tuple[str, ...]
    """The labels that were on offer."""
    last_read: str


@dataclass(frozen=True)
class CaseResult:
    case: Case
    read: set[Part]
    failures: tuple[CaseFailure, ...] = ()


async def run(case: Case, story: ScratchStory) -> CaseResult:
    """Stops at the first step that fails."""
    play = await story.begin(case.seed, case.rolls, case.language)

    def failures(step: int | None, faults: Iterable[tuple[int, str]]) -> tuple[CaseFailure, ...]:
        labels = tuple(offer.label for offer in play.offers)
        last = " ".join(next(filter(None, (each.prose for each in play.turns[::-1])), "").split())
        return tuple(CaseFailure(at, step, reason, labels, _last_of(last)) for at, reason in faults)

    for number, step in enumerate(case.steps, 1):
        try:
            await take(step, play)
        except Impossible as fault:
            return CaseResult(case, play.read, failures(number, [(step.line, str(fault))]))
        if found := failures(number, _faults(step.checks, play, play.turns[-1:])):
            return CaseResult(case, play.read, found)
    faults = list(_faults(case.checks, play, play.turns))
    if unused := play.game.position.loaded:
        faults.append((case.checks.lines["rolls"], _not_rolled(unused)))
    return CaseResult(case, play.read, failures(None, faults))


async def take(step: CaseStep, play: CaseGame) -> None:
    if step.move == "none":
        return
    if play.turn.ending:
        name = name_of(play.turn.ending, play.game.playbook)
        raise Impossible(f'the story has already ended, with "{name}".')
    waiting = play.game.position.loaded
    await play.load_dice((*step.rolls, *waiting))
    try:
        await _move(step, play)
    except Refusal as refusal:
        raise Impossible(f"the server refuses it. {refusal.problem.detail}") from None
    except ValidationError as error:
        raise Impossible(f"the server refuses it. {error.errors()[0]['msg']}.") from None
    if (unused := len(play.game.position.loaded) - len(waiting)) > 0:
        raise Impossible(_not_rolled(step.rolls[-unused:]))


async def _move(step: CaseStep, play: CaseGame) -> None:
    words = step.words
    if step.move == "set":
        await play.act(SetValues(values=step.values))
    elif step.move == "free":
        await _move_freely(step.values, play)
    elif step.move == "enter":
        await play.act(Enter(entry=words))
    elif step.move == "effects":
        await play.edit(step.effects)
    elif step.move == "language":
        await play.change_language(words)
    elif step.move == "type":
        await play.act(Say(text=words))
    elif offer := offered(words, play):
        await play.act(Choose(choice_id=offer.id))
    elif option := hidden(words, play):
        await play.set_off(option)
    elif step.move == "choose":
        raise Impossible(_not_on_offer(words, play))
    else:
        await _type(words, play)


async def _move_freely(values: Mapping[str, Value], play: CaseGame) -> None:
    state, now = play.game.playbook.state, play.game.position.values
    for name, value in values.items():
        if state[name].moved_freely(int(now[name]), int(value) - int(now[name])) != value:
            fault = f"free play cannot take {name} from {now[name]} to {value}."
            raise Impossible(f"{fault} It says `free: {state[name].free}`.")
    await play.move_freely(values)


async def _type(words: str, play: CaseGame) -> None:
    """Words that do nothing are most likely a label that the story no longer offers here."""
    fault = _not_on_offer(words, play)
    try:
        await play.act(Say(text=words))
    except Refusal as refusal:
        raise Impossible(f"{fault} Typed, it is refused: {refusal.problem.detail}") from None
    if play.turn.action.choice_id:
        return
    if suggested := play.turn.suggested:
        fault = f'typing "{words}" only suggests "{suggested.label}". Write that label.'
    elif loosely(words) not in labels_of(play.game.playbook):
        if play.was_carried_out:
            return
        fault += " Typed, it does nothing."
    play.turns.pop()
    raise Impossible(fault)


def offered(name: str, play: CaseGame) -> Offer | None:
    """By its label or its id, or by the id of the path that it takes."""
    offers, at = play.offers, play.game.position.passage
    ways = {way.id for way in play.game.playbook.exits(at or "") if name in way.grants}
    for found in (
        [offer for offer in offers if offer.label == name],
        [offer for offer in offers if offer.id in (name, INK + name, *ways)],
        [offer for offer in offers if loosely(offer.label) == loosely(name)],
    ):
        if len(found) == 1:
            return found[0]
    return None


def name_of(ending: Ending, playbook: Playbook) -> str:
    """A script's endings have the story's title, unless they are given their own."""
    return ending.id if playbook.script and ending.title == playbook.title else ending.title


def hidden(key: str, play: CaseGame) -> Option | None:
    return next((option for option in play.game.hidden_options() if option.id == key), None)


def _faults(
    checks: Expectations, play: CaseGame, turns: Sequence[Turn]
) -> Iterator[tuple[int, str]]:
    at, ending, lines = play.game.position, play.turn.ending, checks.lines
    names = (loosely(ending.id), loosely(ending.title)) if ending else ()
    if checks.ending and loosely(checks.ending) not in names:
        found = (
            f'it ends with "{name_of(ending, play.game.playbook)}"'
            if ending
            else "it has not ended"
        )
        yield lines["ending"], f'the story should end with "{checks.ending}", but {found}.'
    own = play.game.playbook.program.variables | at.variables
    own = {name: value for name, value in own.items() if name not in at.values}
    for name, wanted in checks.state.items():
        value: Datum = at.values.get(name, at.took(name))
        if name in own:
            value = spell(own[name])
        if value != wanted:
            yield lines["state"], f"{name} should be {spell(wanted)}, but is {spell(value)}."
    told = _plain(" ".join(turn.prose for turn in turns))
    for phrase in (each for each in checks.reads if _plain(each) not in told):
        yield lines["reads"], f'the player should read "{phrase}", but does not.'
    for phrase in (each for each in checks.never_reads if _plain(each) in told):
        yield lines["never_reads"], f'the player should not read "{phrase}", but does.'
    yield from _faults_of_lines(checks, [line for turn in turns for line in turn.lines])

    def is_open(name: str) -> bool:
        return bool(offered(name, play) or hidden(name, play))

    for name in (name for name in checks.can if not is_open(name)):
        yield lines["can"], _not_on_offer(name, play)
    for name in filter(is_open, checks.cannot):
        yield lines["cannot"], f'"{name}" should not be open, but is.'
    if checks.offers is not None:
        listed = {name: offered(name, play) for name in checks.offers}
        for name in (name for name, offer in listed.items() if offer is None):
            yield lines["offers"], _not_on_offer(name, play)
        if others := [f'"{o.label}"' for o in play.offers if o not in listed.values()]:
            advice = "To name only some of the offers, write `can`."
            yield lines["offers"], f"`offers` leaves out {', '.join(others)}. {advice}"


def _faults_of_lines(
    checks: Expectations, told: Sequence[Line | GameCommand]
) -> Iterator[tuple[int, str]]:
    said = [line for line in told if isinstance(line, Line)]
    for speaker, phrase in checks.says:
        others = [line.speaker for line in said if _plain(phrase) in _plain(line.text)]
        if speaker not in others:
            found = f"{others[0]} does" if others else "no line has those words"
            yield checks.lines["says"], f'{speaker} should say "{phrase}", but {found}.'
    tags = [(tag,) for line in said for tag in line.tags]
    given = (each for each in told if isinstance(each, GameCommand))
    calls = [(as_call(each.command, each.args), each.command) for each in given]
    if fault := _not_among("tag", checks.tags, tags):
        yield checks.lines["tags"], fault
    if fault := _not_among("command", checks.commands, calls):
        yield checks.lines["commands"], fault


def _not_among(kind: str, wanted: Sequence[str] | None, given: Sequence[tuple[str, ...]]) -> str:
    """Each that was given is known by any of its forms, of which the first is the fullest."""
    listed = ", ".join(forms[0] for forms in given)
    found = f"it is given {_last_of(listed) or 'none'}"
    if wanted == () and given:
        return f"the game should be given no {kind}, but {found}."
    left, after = iter(given), ""
    for name in wanted or ():
        if not any(name in forms for forms in left):
            return f"the game should be given the {kind} {name}{after}, but {found}."
        after = f" after {name}"
    return ""


def _last_of(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"…{text[-_LONGEST_QUOTE:]}"


def _not_on_offer(name: str, play: CaseGame) -> str:
    near = get_close_matches(name, [offer.label for offer in play.offers], n=1, cutoff=0.75)
    return f'"{name}" is not on offer.' + "".join(f' Did you mean "{label}"?' for label in near)


def _not_rolled(faces: Sequence[int | str]) -> str:
    left = ", ".join(map(str, faces))
    if isinstance(faces[0], str):
        return f'`rolls` has {left} left over: no further draw could pick "{faces[0]}".'
    return f"`rolls` has {left} left over: no further die was rolled that can show {faces[0]}."


def _plain(prose: str) -> str:
    folded = unicodedata.normalize("NFKC", prose).translate(_STRAIGHT).casefold()
    return " ".join(folded.split())
