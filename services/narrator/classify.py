"""Whether a turn is conversational or significant, and how long it takes in the world."""

import re
from dataclasses import dataclass, replace
from typing import Final

from fablewire.narrator.intent import bare_command, intent_of
from fablewire.narrator.surroundings import target_of
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import Action, Mode
from fablewire.shared.domain.world import Character, Entity, Location, World

SIGNIFICANT_SECONDS: Final = 300
_GLANCE: Final = 10
_DEED: Final = 30
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_LONGEST: Final = 10 * 365 * _DAY

_SECONDS_BY_VERB: Final = {
    verb: seconds
    for seconds, verbs in {
        _GLANCE: "say ask tell whisper shout reply answer greet promise explain what who why how"
        " am was have had it you he she they the my this that there",
        SIGNIFICANT_SECONDS: "go walk run head return enter leave follow climb swim wade cross"
        " flee fight attack",
        10 * _MINUTE: "wait z search investigate eat bathe pray",
        30 * _MINUTE: "explore cook dig repair mend row",
        _HOUR: "rest nap doze travel ride sail hunt fish build craft train work",
        8 * _HOUR: "sleep camp journey",
    }.items()
    for verb in verbs.split()
}
_UNITS: Final = {"s": 1, "m": _MINUTE, "h": _HOUR, "d": _DAY, "w": 7 * _DAY, "y": 365 * _DAY}
_LONG_UNITS: Final = {"month": 30 * _DAY, "night": 8 * _HOUR}
_COUNTS: Final = {
    **{
        word: float(number)
        for number, word in enumerate(
            re.findall(r"\w+", "one two three four five six seven eight nine ten eleven twelve"), 1
        )
    },
    **{"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60},
    **{"ninety": 90, "a": 1, "an": 1, "all": 1, "a couple of": 2, "a few": 3, "several": 4},
    **{"half a": 0.5, "half an": 0.5, "a half": 0.5, "a quarter of an": 0.25},
}
_COUNT: Final = "|".join(sorted(_COUNTS, key=len, reverse=True))
_STATED: Final = re.compile(
    rf"(?:(?<![\d.,])(?P<digits>\d{{1,3}}(?:,\d{{3}})+|\d{{0,12}}[.,]?\d{{1,12}}) ?"
    rf"|\b(?P<words>(?:{_COUNT})(?:[ -](?:{_COUNT}))?) )(?P<half>and a half )?"
    r"(?P<unit>second|sec|minute|min|hour|hr|day|night|week|month|year|(?<=\d)[hm])s?(?![a-z])"
    r"(?! (?:ago|old|earlier)|['’-])(?P<half_after> and a half)?"
)
_SPOKEN: Final = re.compile(r".*\?|wait!+|go (?:on|ahead)\W*", re.IGNORECASE | re.DOTALL)
_PAST_TENSE: Final = re.compile(r"\w+[^e]ed")
_LIGHT_VERB: Final = re.compile(r"(?:take|taking|have|having) an? (\w+(?: \w+)?)")
_LASTING: Final = re.compile(r"^spend(?:ing)? |\bfor ")
_QUOTED: Final = re.compile(r"\"[^\"]*\"?|“[^”]*”?|«[^»]*»?|^'.*'$")


@dataclass(frozen=True, slots=True)
class ActionClassification:
    estimated_duration: int
    injective_flags: tuple[str, ...] = ()
    """`awareness:urgency` for each injection that is due."""
    graph_density: int = 0
    """How many things canon holds on the action's target."""

    @property
    def mode(self) -> Mode:
        return "significant" if self.estimated_duration >= SIGNIFICANT_SECONDS else "conversational"

    @property
    def time_elapsed(self) -> int | None:
        return self.estimated_duration if self.mode == "significant" else None


def classify_action(action: Action) -> ActionClassification:
    """From the action alone, as is all that can be known before memory is asked."""
    return ActionClassification(_duration(action))


def classify_turn(context: TurnContext) -> ActionClassification:
    """The action's classification, with what the world adds to it."""
    alone = classify_action(context.action)
    flags = tuple(f"{due.awareness}:{due.urgency}" for due in context.injections)
    urgent = "interruption:high" in flags or "interruption:critical" in flags
    target = target_of(context)
    return replace(
        alone,
        estimated_duration=max(alone.estimated_duration, SIGNIFICANT_SECONDS if urgent else 0),
        injective_flags=flags,
        graph_density=_density(context.world, target) if target else 0,
    )


def _duration(action: Action) -> int:
    if action.kind in ("choice", "opening"):
        return SIGNIFICANT_SECONDS
    if action.duration_seconds is not None:
        return action.duration_seconds
    if action.kind != "text" or action.to or _SPOKEN.fullmatch(action.text.strip()):
        return _GLANCE
    command = bare_command(_QUOTED.sub(" ", action.text.strip())).lower()
    verb = _verb_of(command)
    by_verb = _SECONDS_BY_VERB.get(verb, _DEED if command else _GLANCE)
    if by_verb == _GLANCE or _PAST_TENSE.fullmatch(verb):
        # A time that is only spoken of does not pass.
        return _GLANCE
    stated = [
        _seconds(match)
        for match in _STATED.finditer(command)
        # With a brief verb, "a second" is more likely a second coin.
        if by_verb > _DEED or match["words"] == "all" or _LASTING.search(command, 0, match.start())
    ]
    if stated:
        return min(round(sum(stated)), _LONGEST)
    return _GLANCE if intent_of(action).verb in ("look", "inventory") else by_verb


def _verb_of(command: str) -> str:
    """The plain verb, so that "have a long nap" and "napping" are both "nap"."""
    first = command.partition(" ")[0]
    forms: list[str] = []
    if light := _LIGHT_VERB.match(command):
        forms = light[1].split()
    elif (stem := first.removesuffix("ing")) != first:
        forms = [stem, stem + "e", stem[:-1]]
    return next((form for form in forms if _SECONDS_BY_VERB.get(form, 0) > _DEED), first)


def _seconds(stated: re.Match[str]) -> float:
    if digits := stated["digits"]:
        count = float(re.sub(r",(?=\d{3}\b)", "", digits).replace(",", "."))
    else:
        words = stated["words"]
        count = _COUNTS.get(words) or sum(_COUNTS.get(w, 0) for w in re.split("[ -]", words))
    half = 0.5 if stated["half"] or stated["half_after"] else 0
    unit = stated["unit"]
    return (count + half) * (_LONG_UNITS.get(unit) or _UNITS[unit[0]])


def _density(world: World, entity: Entity) -> int:
    known: list[object] = [entity.description, *entity.facts, *entity.details]
    known += world.items_at(entity.id)
    if isinstance(entity, Character):
        known += [entity.emotional_state, entity.physical_state, *entity.goals, *entity.beliefs]
        known += [r for r in world.relationships if entity.id in (r.character_a, r.character_b)]
    elif isinstance(entity, Location):
        known += [entity.atmosphere, *entity.features, *entity.exits]
    return sum(map(bool, known))
