"""The tags that mean something with a story file, and the steps that they are given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from fablewire.polish.codes import Code, Report, line_at
from fablewire.polish.reading.fields import Directory, canonical
from fablewire.polish.story import distinct
from fablewire.shared.plot.expressions import Words
from fablewire.shared.plot.program import (
    ApplyEffects,
    Branch,
    Instruction,
    Keep,
    Mark,
    OfferChoice,
    Program,
    Source,
    Stage,
    Write,
    WriteTag,
)
from fablewire.shared.text.naming import slug
from fablewire.shared.world.changes import Change

EXAMPLES: Final = {
    "at": "office",
    "with": "oda, brann",
    "effect": "NAME",
    "ending": "A Title",
    "says": "open sesame",
    "when_player": "threatens her",
}
"""The tags that take a value."""
SWITCHES: Final = ("stay", "retell", "hidden")
_OF_A_CHOICE: Final = ("says", "when_player", "hidden")


class Tag(NamedTuple):
    key: str
    value: str
    text: str
    """The whole of it, as a line has it."""
    at: Source | None
    is_computed: bool = False


def tag_in(words: Words, at: Source | None) -> Tag | None:
    """None if it is only for the game."""
    text = " ".join(words[0].split()) if words and isinstance(words[0], str) else ""
    typed, colon, value = (part.strip() for part in text.partition(":"))
    key, is_computed = canonical(typed), len(words) > 1
    is_on = not is_computed and value.lower() in ("", "true", "yes")
    is_ours = (colon and key in EXAMPLES) or (is_on and key in SWITCHES)
    return Tag(key, value, text, at, is_computed) if is_ours else None


def tags_of(program: Program) -> Iterator[Tag]:
    for step in program.steps:
        if isinstance(step, WriteTag | OfferChoice):
            written = [step.words] if isinstance(step, WriteTag) else step.tags
            yield from filter(None, (tag_in(words, step.at) for words in written))


def names_in(value: str) -> list[str]:
    return [name for each in value.split(",") if (name := each.strip())]


@dataclass
class Tagging:
    """Rewrites one program. Each mistake is reported at its tag."""

    program: Program
    entities: Directory
    locations: Directory
    effects: Mapping[str, tuple[Change, ...]]
    report: Report
    _firsts: dict[str, list[Instruction]] = field(default_factory=dict)
    """By routine, what happens first when the choice that leads there is taken."""
    _choice_lines: set[tuple[str, int]] = field(default_factory=set)
    _loose: list[Tag] = field(default_factory=list)
    """The tags of a choice that were met as a line's."""

    def __post_init__(self) -> None:
        self._effects = Directory("effect", self.effects)

    def rewritten(self, *, has_scenes: bool) -> Program:
        """`has_scenes` says that the story file sets some, whatever the script does."""
        has_scenes |= any(tag.key in ("at", "with", "stay") for tag in tags_of(self.program))
        routines = {key: self._block(steps) for key, steps in self.program.routines.items()}
        for key, firsts in self._firsts.items():
            # As with an option, a player who has wandered off is brought back to take it.
            is_set = any(isinstance(step, Stage) and step.move == "scene" for step in firsts)
            back = [Stage(move="scene", at=self._first_at(key))] * (has_scenes and not is_set)
            routines[key] = (*back, *firsts, *routines[key])
        for tag in (each for each in self._loose if _line_of(each.at) not in self._choice_lines):
            message = f"`# {tag.text}` does nothing here, since it is not a choice's own."
            self.report.add(Code.IDLE_TAG, line_at(tag.at), message)
        return self.program.with_routines(routines)

    def _first_at(self, routine: str) -> Source | None:
        return next((step.at for step in self.program.routines[routine]), None)

    def _block(
        self, steps: Sequence[Instruction], is_captured: bool = False
    ) -> tuple[Instruction, ...]:
        """`is_captured` says that it is a branch within a label or a string."""
        made, labels, depth = _Steps(), list[Tag](), int(is_captured)
        for before, step in zip((None, *steps), steps, strict=False):
            tag = _tag_at(before, step)
            if isinstance(step, Branch):
                then, otherwise = (self._block(x, depth > 0) for x in (step.then, step.otherwise))
                step = step.but(then=then, otherwise=otherwise)
            elif isinstance(step, OfferChoice):
                step, labels = self._offer(step, labels), []
            depth += (isinstance(step, Mark) and step.mark == "capture") - isinstance(step, Keep)
            made.add(step)
            if not (
                tag and self._is_sound(tag._replace(is_computed=tag.is_computed or is_captured))
            ):
                continue
            if depth > 0:
                labels.append(tag)
            elif tag.key in _OF_A_CHOICE:
                self._loose.append(tag)
            else:
                made.extend(self._steps_of(tag))
        return tuple(made.steps)

    def _offer(self, offer: OfferChoice, in_label: Iterable[Tag]) -> OfferChoice:
        """A tag after the brackets is the choice's too, though ink gives it to the next line."""
        written = (tag_in(words, offer.at) for words in offer.tags)
        own = [*in_label, *(tag for tag in written if tag and self._is_sound(tag))]
        after = [
            tag
            for step in self.program.routines[offer.to]
            if isinstance(step, WriteTag) and _line_of(step.at) == _line_of(offer.at)
            if (tag := tag_in(step.words, step.at))
        ]
        firsts, repeated = _Steps(), {tag.text for tag in after}
        for tag in (each for each in own if each.text not in repeated):
            firsts.extend(self._steps_of(tag))
        if firsts.steps or not offer.fallback:
            self._firsts[offer.to] = firsts.steps
        said = {
            key: [tag.value for tag in (*own, *after) if tag.key == key] for key in _OF_A_CHOICE
        }
        if not any(said.values()):
            return offer
        self._choice_lines.add(_line_of(offer.at))
        if said["hidden"] and not (said["says"] or said["when_player"]):
            message = "this choice is hidden, and nothing sets it off."
            fix = "Add `# says: ...` or `# when_player: ...`."
            self.report.add(Code.IDLE_TAG, line_at(offer.at), message, fix)
        return offer.but(
            hidden=bool(said["hidden"]),
            says=distinct(phrase for value in said["says"] for phrase in names_in(value)),
            when_player=", or ".join(distinct(said["when_player"])),
        )

    def _is_sound(self, tag: Tag) -> bool:
        example = f"`# {tag.key}: {EXAMPLES[tag.key]}`" if tag.key in EXAMPLES else f"`# {tag.key}`"
        if tag.is_computed:
            message = f"this `{tag.key}` tag is worked out in play, and must be known before."
            fix = f"Write it out, as in {example}, on a line or a choice that has the condition."
        elif tag.key in EXAMPLES and not names_in(tag.value):
            message, fix = f"this `{tag.key}` tag is empty.", f"Write it as in {example}."
        else:
            return True
        self.report.add(Code.WRONG_VALUE, line_at(tag.at), message, fix)
        return False

    def _steps_of(self, tag: Tag) -> list[Instruction]:
        scene, at = Stage(move="scene", at=tag.at), tag.at
        match tag.key:
            case "at":
                return [scene.but(place=self._found(tag, tag.value, self.locations))]
            case "with":
                return [scene.but(cast=self._several(tag, self.entities))]
            case "stay":
                return [scene.but(stay=True)]
            case "ending":
                return [Stage(move="ending", id=slug(tag.value), title=tag.value, at=at)]
            case "effect":
                names = self._several(tag, self._effects)
                return [ApplyEffects(id=key, changes=self.effects[key], at=at) for key in names]
        return []

    def _several(self, tag: Tag, among: Directory) -> tuple[str, ...]:
        names = [tag.value] if among.find(tag.value) else names_in(tag.value)
        return distinct(filter(None, (self._found(tag, name, among) for name in names)))

    def _found(self, tag: Tag, name: str, among: Directory) -> str | None:
        if (found := among.find(name)) is None:
            message = f'`# {tag.key}` names "{name}", but there is no such {among.kind}.'
            fix = self.report.guess(name, among.ids) or "Declare it in the story file."
            self.report.add(Code.UNKNOWN_ID, line_at(tag.at), message, fix)
        return found


class _Steps:
    """A block as it is rewritten. The tags of one line set one scene, in whatever order."""

    def __init__(self) -> None:
        self.steps: list[Instruction] = []
        self._scene: int | None = None
        """Where that scene's step is."""
        self._has_words = False

    def add(self, step: Instruction) -> None:
        self.steps.append(step)
        self._has_words |= isinstance(step, Write)
        is_break = (
            step.newline if isinstance(step, Write) else getattr(step, "mark", "") == "newline"
        )
        if (is_break and self._has_words) or not isinstance(step, Write | WriteTag | Mark):
            self._scene, self._has_words = None, False

    def extend(self, steps: Iterable[Instruction]) -> None:
        for step in steps:
            earlier = None if self._scene is None else self.steps[self._scene]
            if not (isinstance(step, Stage) and step.move == "scene"):
                self.steps.append(step)
            elif self._scene is not None and isinstance(earlier, Stage):
                self.steps[self._scene] = earlier.but(
                    place=step.place or earlier.place,
                    cast=distinct((*earlier.cast, *step.cast)),
                    stay=step.stay or earlier.stay,
                )
            else:
                self._scene = len(self.steps)
                self.steps.append(step)


def _tag_at(before: Instruction | None, step: Instruction) -> Tag | None:
    if isinstance(step, WriteTag):
        return tag_in(step.words, step.at)
    if isinstance(step, Write) and isinstance(before, Mark) and before.mark == "open_tag":
        return tag_in((*step.words, ""), step.at)
    return None


def _line_of(at: Source | None) -> tuple[str, int]:
    return at[:2] if at else ("", 0)
