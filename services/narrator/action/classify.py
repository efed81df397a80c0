"""Whether a turn is conversational or significant, and how long it takes in the world."""

import re
from dataclasses import dataclass
from typing import Final

from fablewire.narrator.action.intent import intent_of
from fablewire.narrator.action.surroundings import target_of
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import Action, Mode
from fablewire.shared.messages.narration import Wanted
from fablewire.shared.text.clock import DURATION, HOUR, LONGEST, MINUTE, seconds_of
from fablewire.shared.text.english import DEMONSTRATIVES, POSSESSIVES, any_of
from fablewire.shared.typed.words import bare_command
from fablewire.shared.world.entities import Character, Entity, Location, World

WANTED_PLAINLY: Final = Wanted(thread_chars=6_000)
"""With no model, the prose in which "it" and the scenery are looked for."""
SIGNIFICANT_SECONDS: Final = 300
_GLANCE: Final = 10
_DEED: Final = 30

_SECONDS_BY_VERB: Final = {
    verb: seconds
    for seconds, verbs in {
        _GLANCE: "say ask tell whisper shout reply answer greet promise explain what who why how"
        " am was have had it you he she they the my this that there",
        SIGNIFICANT_SECONDS: "go walk run head return enter leave follow climb swim wade cross"
        " flee fight attack",
        10 * MINUTE: "wait z search investigate eat bathe pray",
        30 * MINUTE: "explore cook dig repair mend row",
        HOUR: "rest nap doze travel ride sail hunt fish build craft train work",
        8 * HOUR: "sleep camp journey",
    }.items()
    for verb in verbs.split()
}
_SPOKEN: Final = re.compile(r".*\?|wait!+|go (?:on|ahead)\W*", re.IGNORECASE | re.DOTALL)
_PAST_TENSE: Final = re.compile(r"\w+[^e]ed")
_LIGHT_VERB: Final = re.compile(r"(?:take|taking|have|having) an? (\w+(?: \w+)?)")
_LASTING: Final = re.compile(r"^spend(?:ing)? |\bfor ")
_OBJECT: Final = re.compile(rf"(?:^|, |\b(?:and|to) )\w+ {any_of(POSSESSIVES | {'the'})}")
"""After a verb's own object, a bare length is likelier to be about that: a clock put forward."""
_THEN: Final = re.compile(
    # Not the "and" of "an hour and a half", "a day and two hours" or "bread and cheese".
    rf",? (?:and then|and|then)(?: i)? (?=(?:{'|'.join(_SECONDS_BY_VERB)}|fall|take|have|spend)\b)"
    rf"(?!{any_of(DEMONSTRATIVES | {'the', 'my'})} )"
)
_TO_BED: Final = re.compile(
    r"(?:(?:go|going|get|drift|drop|lie|lay|settle|head|turn|retire|try)"
    r"(?: off| down| back| in| up)* (?:to (?:sleep|bed)|for the night)|fall(?:ing)? asleep)\b"
)
_NOT_DONE: Final = re.compile(
    r"(?:refuse|decline|never|not|(?:do|will|can|shall|would) ?not|\w+n['’]t|no way"
    r"|want|wish|plan|intend|hope|offer|agree|threaten|pretend|consider|think|suggest|propose"
    r"|rent|hire|book|reserve|lease|borrow|lend|pay|buy|order|request|beg|demand|pack)\b"
)
"""With these, a length of time is what is refused, planned or paid for."""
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
    flags = tuple(f"{due.awareness}:{due.urgency}" for due in context.injections)
    urgent = "interruption:high" in flags or "interruption:critical" in flags
    target = target_of(context)
    seconds = context.most_seconds or _duration(context.action)
    seconds = max(seconds, SIGNIFICANT_SECONDS if urgent else 0)
    return ActionClassification(seconds, flags, _density(context.world, target) if target else 0)


def _duration(action: Action) -> int:
    if action.kind in ("choice", "opening") or action.choice_id:
        return SIGNIFICANT_SECONDS
    if action.duration_seconds is not None:
        return action.duration_seconds
    if action.kind != "text" or action.to or action.means or _SPOKEN.fullmatch(action.text.strip()):
        return _GLANCE
    line = action.text if action.rest else action.command or action.text
    command = bare_command(_QUOTED.sub(" ", line.strip())).lower()
    first, *others = _THEN.split(command)
    if _is_speech(_verb_of(first)) or not command:
        # A time that is only spoken of does not pass.
        return _GLANCE
    if _NOT_DONE.match(first) and " to " in first:
        # Whatever follows "refuse to" is refused with it.
        return _DEED
    seconds = max(map(_time_taken, (first, *others)))
    stated = sum(map(_time_stated, (first, *others)))
    if stated:
        return min(round(stated), LONGEST)
    return _GLANCE if intent_of(action).verb in ("look", "inventory") and not others else seconds


def _is_speech(verb: str) -> bool:
    return _SECONDS_BY_VERB.get(verb) == _GLANCE or bool(_PAST_TENSE.fullmatch(verb))


def _time_taken(deed: str) -> int:
    return _SECONDS_BY_VERB.get(_verb_of(deed), _DEED)


def _time_stated(deed: str) -> float:
    """The time that a deed is said to last, unless it is the term of a bargain, or is refused."""
    verb = _verb_of(deed)
    if _is_speech(verb) or _NOT_DONE.match(deed):
        return 0
    return sum(
        seconds_of(match)
        for match in DURATION.finditer(deed)
        # With a brief verb, "a second" is more likely a second coin.
        if (_time_taken(deed) > _DEED and not _OBJECT.search(deed, 0, match.start()))
        or match["words"] == "all"
        or _LASTING.search(deed, 0, match.start())
    )


def _verb_of(command: str) -> str:
    """The plain verb, so that "have a long nap" and "napping" are both "nap"."""
    if _TO_BED.match(command):
        return "sleep"
    first = command.partition(" ")[0]
    forms: list[str] = []
    if light := _LIGHT_VERB.match(command):
        forms = light[1].split()
    elif (stem := first.removesuffix("ing")) != first:
        forms = [stem, stem + "e", stem[:-1]]
    return next((form for form in forms if _SECONDS_BY_VERB.get(form, 0) > _DEED), first)


def _density(world: World, entity: Entity) -> int:
    known: list[object] = [entity.description, *entity.facts, *entity.details]
    known += world.items_at(entity.id)
    if isinstance(entity, Character):
        known += [entity.emotional_state, entity.physical_state, *entity.goals, *entity.beliefs]
        known += [r for r in world.relationships if entity.id in (r.character_a, r.character_b)]
    elif isinstance(entity, Location):
        known += [entity.atmosphere, *entity.features, *entity.exits]
    return sum(map(bool, known))


def elapsed_seconds(action: Action) -> int:
    """How far the action moves the world's clock."""
    return classify_action(action).time_elapsed or 0
