"""The program: all that can happen in a story, as routines of a few kinds of step.

Every source is compiled to it, and the interpreters, the proof and the exporters read nothing else
to learn what happens. docs/playbook.md specifies it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Annotated, Any, Final, Literal, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt

from fablewire.shared.plot.expressions import Expression, Words, slots
from fablewire.shared.plot.values.data import Datum
from fablewire.shared.plot.values.lists import Lists
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Change

START: Final = "start"
"""The routine that tells the opening."""

INK: Final = "ink:"
"""What every name in a script's part of the program starts with."""

ASIDES: Final = "anywhere-in-a-script"
"""The routine that lists the story's own hidden options which are open at a script's choices."""

Source = tuple[str, int, int]
"""A file, a line and a column. The story's main file has no name."""

Target = str | Expression
"""The name of a routine, or an expression that gives one."""


class _Step(Record):
    at: Source | None = optional(None)


class Tell(_Step):
    """Tells a part of the outline. A beat, a hub or an option is staged, and has its effects."""

    step: Literal["tell"] = "tell"
    part: Literal["opening", "passage", "residue", "beat", "hub", "option"]
    id: str = optional("")


class SayLine(_Step):
    step: Literal["say"] = "say"
    id: str
    words: Words
    tags: tuple[Words, ...] = optional(())


class Write(_Step):
    """Adds words to the line, the tag or the capture that is being written."""

    step: Literal["write"] = "write"
    id: str
    words: Words
    newline: bool = optional(False)
    """A `newline` mark follows them."""
    line: str = optional("")
    """The id of the line that they are part of, if that is not `id`."""
    # Only a translation has these.
    keep: str = optional("")
    """First, it ends the latest capture, and sets this local variable to its text."""
    capture: bool = optional(False)
    """Last, it begins a capture."""
    verbatim: Words | None = optional(None)
    """All that it writes within a string or a tag, which the plot or the game may read."""


class WriteTag(_Step):
    step: Literal["tag"] = "tag"
    words: Words


class Mark(_Step):
    """Shapes what is written, and touches no variable."""

    step: Literal["mark"] = "mark"
    mark: Literal["newline", "glue", "open_tag", "close_tag", "capture"]
    string: bool = optional(False)
    """What it captures is a value, and no label."""


class Keep(_Step):
    """Ends the latest capture, and sets a local variable to its text."""

    step: Literal["keep"] = "keep"
    into: str
    label: bool = optional(False)
    """Its tags are for the next `offer`."""


class GiveCommand(_Step):
    """Something for the game to do, in its place among the lines."""

    step: Literal["command"] = "command"
    id: str
    name: str
    args: tuple[Expression, ...] = optional(())


class Assign(_Step):
    step: Literal["assign"] = "assign"
    name: str
    value: Expression
    local: bool = optional(False)
    """It belongs to the present call, and is not one of the story's `state`."""
    fresh: bool = optional(False)
    """It makes the local variable anew, even if that held a reference."""


class Count(_Step):
    step: Literal["count"] = "count"
    name: str
    dated: bool = optional(False)
    """The turn is noted too, for `since`."""


class Reseed(_Step):
    step: Literal["seed"] = "seed"
    value: Expression


class ApplyEffects(_Step):
    step: Literal["effect"] = "effect"
    changes: tuple[Change, ...]
    id: str = optional("")
    """Their name under the story file's `effects`."""


class Stage(_Step):
    """Moves the scene: into the passage `id`, `aside` to a hub, or out of a hub by option `id`.

    After a card, `rejoin` lets its cast go, and puts the player in the hub `id` if there is one.
    A script's tags set the `scene` as a beat would, or give the `ending` to come its id and title.
    """

    step: Literal["stage"] = "stage"
    move: Literal["enter", "aside", "back", "onward", "rejoin", "scene", "ending"]
    id: str = optional("")
    place: str | None = optional(None)
    """Where the passage opens. With none, the scene stays where it is."""
    cast: tuple[str, ...] = optional(())
    stay: bool = optional(False)
    title: str = optional("")


class Branch(_Step):
    step: Literal["branch"] = "branch"
    if_: Expression = Field(alias="if")
    then: tuple["Instruction", ...]
    otherwise: tuple["Instruction", ...] = optional(())


class Jump(_Step):
    step: Literal["jump"] = "jump"
    to: Target
    unwind: bool = optional(False)
    """No return lies ahead, so the calls that are outstanding are dropped."""


class Call(_Step):
    step: Literal["call"] = "call"
    to: Target
    args: dict[str, Expression] = optional({})
    into: str = optional("")
    """The local variable that takes what is returned."""
    function: bool = optional(False)
    """What it writes is trimmed."""


class Return(_Step):
    step: Literal["return"] = "return"
    value: Expression | None = optional(None)
    to: Target | None = optional(None)
    """Where to go instead of back, with the caller's local variables and these `args`."""
    args: dict[str, Expression] = optional({})


class OfferChoice(_Step):
    step: Literal["offer"] = "offer"
    id: str
    to: str
    if_: Expression | None = optional(None, alias="if")
    label: Words | None = optional(None)
    """By default, that of the outline's option or choice with this id."""
    hidden: bool = optional(False)
    grants: tuple[str, ...] = optional(())
    tags: tuple[Words, ...] = optional(())
    fallback: bool = optional(False)
    """It is never shown, and is taken at a stop where nothing else is on offer."""
    says: tuple[str, ...] = optional(())
    when_player: str = optional("")
    """Like `says`, as for an option, of a choice in a script."""


class Drawable(Record):
    """A card, as a draw lists it."""

    id: str
    to: str
    if_: Expression | None = optional(None, alias="if")
    weight: PositiveInt = optional(1)
    once: bool = optional(False)
    """A hand that waits beneath an entry is dealt afresh if this card of it has been counted."""


class Draw(_Step):
    """Goes to one of the cards whose conditions hold, picked by weight with the die `die`."""

    step: Literal["draw"] = "draw"
    id: str
    """The deck's."""
    die: str
    cards: tuple[Drawable, ...]
    hand: NonNegativeInt = optional(0)
    """It picks up to so many instead, offers them with the outline's labels, and goes on."""
    empty: str
    """Where it goes if no card's condition holds."""

    @property
    def offers(self) -> list[OfferChoice]:
        """Those that a hand may make."""
        cards = self.cards if self.hand else ()
        return [OfferChoice(id=card.id, to=card.to, if_=card.if_, at=self.at) for card in cards]


class Gather(_Step):
    """Runs another routine for its offers, and then goes on from here."""

    step: Literal["gather"] = "gather"
    to: str


class Stop(_Step):
    """Ends the turn, and waits for one of its offers to be taken."""

    step: Literal["stop"] = "stop"
    resume: str | None = optional(None)
    """The routine that makes these offers. With one, they follow canon and the game's variables
    between turns. With none, they stand as they were made."""
    empty: Literal["end", "fail"] | None = optional(None)
    """With nothing on offer, the story has the ending `id`, or has run out of content."""
    id: str = optional("")


class Fail(_Step):
    step: Literal["fail"] = "fail"
    reason: str


class End(_Step):
    step: Literal["end"] = "end"
    id: str
    part: Literal["beat", "option"] | None = optional(None)
    """The ending is that of the outline's beat or option `id`."""
    untold: bool = optional(False)
    """That beat was passed over, so its words may not give the ending a title."""
    title: str = optional("")


Instruction = Annotated[
    Tell
    | SayLine
    | Write
    | WriteTag
    | Mark
    | Keep
    | GiveCommand
    | Assign
    | Count
    | Reseed
    | ApplyEffects
    | Stage
    | Branch
    | Jump
    | Call
    | Return
    | OfferChoice
    | Draw
    | Gather
    | Stop
    | Fail
    | End,
    Field(discriminator="step"),
]


class Numbered(NamedTuple):
    """A step, with the numbers of those that follow it. One past the last is the routine's end."""

    step: Instruction
    next: int
    otherwise: int
    """For a branch whose condition is false."""


LABEL_OF: Final = "[]"
"""Follows a choice's id in the `line` of the steps that write its label."""


class ScriptLine(Record):
    """A line of a script as its author wrote it, or the label of a choice. Play never reads one."""

    id: str
    kind: Literal["prose", "label"] = optional("prose")
    text: str
    """With its inline braces, and no tags, glue or diverts."""
    tags: tuple[str, ...] = optional(())
    within: str = optional("")
    """The path of its knot or stitch."""
    offer: str = optional("")
    at: Source

    @property
    def key(self) -> str:
        """What its `write` steps have as their `line`, or else as their `id`."""
        return self.id + LABEL_OF * (self.kind == "label")

    @property
    def place(self) -> str:
        """The same before and after `fablewire ids` has written its id."""
        return self.id.partition("~")[2] if self.id.startswith(INK) else self.id


class Program(Record):
    routines: dict[str, tuple[Instruction, ...]] = Field(default_factory=dict)
    variables: dict[str, Datum] = optional({})
    """A script's globals and the decks' last draws, as they start. One that is also in the
    playbook's `state` is that one."""
    lists: dict[str, dict[str, int]] = optional({})
    """By list and item, its value. Items of one value are ordered as they are here."""
    entries: dict[str, str] = optional({})
    """The routine of each conversation that the game may start, by the name that it gives."""
    lines: tuple[ScriptLine, ...] = optional(())

    def with_routines(self, routines: dict[str, tuple[Instruction, ...]]) -> "Program":
        """Unlike `but`, it keeps nothing that was worked out from the old ones."""
        return self._with(routines=routines)

    def with_variables(self, variables: dict[str, Datum]) -> "Program":
        return self._with(variables=variables)

    def with_entries(self, entries: dict[str, str]) -> "Program":
        return self._with(entries=entries)

    def _with(self, **changes: Any) -> "Program":
        fields = {name: getattr(self, name) for name in Program.model_fields}
        return Program.model_construct(**fields | changes)

    def code(self, routine: str) -> Sequence[Numbered]:
        """A routine's steps in the order written, those within branches too."""
        if routine not in self._code:
            steps = self.routines[routine]
            self._code[routine] = _numbered(steps, 0, sum(1 for _ in within(steps)))
        return self._code[routine]

    def destinations(self, routine: str) -> Sequence[list[str]]:
        """What each step of its `code` leads to."""
        if routine not in self._destinations:
            self._destinations[routine] = [leads_to(each.step) for each in self.code(routine)]
        return self._destinations[routine]

    @cached_property
    def steps(self) -> list[Instruction]:
        return [step for steps in self.routines.values() for step in within(steps)]

    @cached_property
    def offers(self) -> dict[str, OfferChoice]:
        dealt = (offer for step in self.steps if type(step) is Draw for offer in step.offers)
        return {step.id: step for step in (*self.steps, *dealt) if type(step) is OfferChoice}

    @cached_property
    def asides(self) -> dict[str, OfferChoice]:
        return {s.id: s for s in self.routines.get(ASIDES, ()) if type(s) is OfferChoice}

    @cached_property
    def knot_of_line(self) -> dict[str, str]:
        """The routine of its knot or stitch, which an id that the author wrote does not show."""
        return {line.id: INK + line.within for line in self.lines}

    @cached_property
    def homes(self) -> dict[str, str]:
        """A routine that makes each offer."""
        steps = ((name, step) for name, own in self.routines.items() for step in within(own))
        return {step.id: name for name, step in steps if type(step) is OfferChoice}

    @cached_property
    def list_table(self) -> Lists:
        """`lists`, as `evaluate` takes them."""
        return Lists(self.lists)

    @cached_property
    def has_script(self) -> bool:
        """Whether any of it is ink, in which the kinds of values are not checked before play."""
        return any(type(step) is Stop and step.empty for step in self.steps)

    @cached_property
    def has_tags(self) -> bool:
        """Whether a script's tags bear on canon."""
        kinds = (step.move if type(step) is Stage else step.step for step in self.steps)
        return not {"scene", "effect"}.isdisjoint(kinds)

    @cached_property
    def counts_turns(self) -> bool:
        parts = (x for step in self.steps for each in expressions_of(step) for x in each.parts())
        return self.has_script and any(part.op in ("turns", "since") for part in parts)

    @cached_property
    def read_on(self) -> str:
        """The id of the choice that tells what has fallen due between turns. No offer has it."""
        key = "read-on"
        while key in self.offers:
            key += "~"
        return key

    @cached_property
    def dealt_once(self) -> dict[str, str]:
        """For the routine of each card that an entry may take from a hand, that of its `draw`."""
        return {
            card.to: name
            for name, steps in self.routines.items()
            if self.entries and steps and isinstance(draw := steps[0], Draw) and draw.hand
            for card in draw.cards
            if card.once
        }

    @cached_property
    def live_locals(self) -> Mapping[str, Set[str]]:
        """By routine, the local variables that it, or what follows it, may read before setting."""
        return _live_locals(self)

    def read_after(self, routine: str, number: int) -> set[str]:
        """The local variables that may be read after a step, before they are set."""
        read, assigned = set[str](), set[str]()
        for step, _, _ in self.code(routine)[number + 1 :]:
            parts = (part for each in expressions_of(step) for part in each.parts())
            own = {str(part.value) for part in parts if part.op in ("local", "local_ref")}
            onward = () if isinstance(step, Call) else leads_to(step)
            read |= own.union(*(self.live_locals[name] for name in onward)) - assigned
            if isinstance(step, Assign) and step.local:
                assigned.add(step.name)
        return read

    @cached_property
    def _destinations(self) -> dict[str, Sequence[list[str]]]:
        return {}

    @cached_property
    def _code(self) -> dict[str, Sequence[Numbered]]:
        return {}


def place_of(name: str) -> str:
    """The knot, stitch or label that a routine, a line or an offer of a script is named for."""
    return name.removeprefix(INK).lstrip("->").partition("~")[0].partition("#")[0]


def within(steps: Iterable[Instruction]) -> Iterator[Instruction]:
    for step in steps:
        yield step
        if type(step) is Branch:
            yield from within((*step.then, *step.otherwise))


def expressions_of(step: Instruction) -> Sequence[Expression]:
    """Its own, and not those of the outline's words that it tells."""
    find = _EXPRESSIONS.get(step.step)
    return [each for each in find(step) if isinstance(each, Expression)] if find else ()


def leads_to(step: Instruction) -> list[str]:
    """The routines that a step names."""
    named = [
        part.value for each in expressions_of(step) for part in each.parts() if part.op == "routine"
    ]
    drawn = (*(card.to for card in step.cards), step.empty) if type(step) is Draw else ()
    return [each for each in (getattr(step, "to", None), *drawn, *named) if isinstance(each, str)]


def _in_words(*texts: Words) -> Iterator[Expression]:
    return (slot.value for words in texts for slot in slots(words))


_EXPRESSIONS: Final[dict[str, Callable[[Any], Iterable[object]]]] = {
    "say": lambda step: _in_words(step.words, *step.tags),
    "write": lambda step: _in_words(step.words, step.verbatim or ()),
    "tag": lambda step: _in_words(step.words),
    "seed": lambda step: (step.value,),
    "command": lambda step: step.args,
    "assign": lambda step: (step.value,),
    "branch": lambda step: (step.if_,),
    "jump": lambda step: (step.to,),
    "call": lambda step: (step.to, *step.args.values()),
    "return": lambda step: (step.value, step.to, *step.args.values()),
    "draw": lambda step: (card.if_ for card in step.cards),
    "offer": lambda step: (step.if_, *_in_words(step.label or (), *step.tags)),
}


def _numbered(steps: Sequence[Instruction], first: int, after: int) -> list[Numbered]:
    code: list[Numbered] = []
    for left, step in zip(reversed(range(len(steps))), steps, strict=True):
        number = first + len(code)
        following = number + 1 if left else after
        if type(step) is Branch:
            following = number + sum(1 for _ in within([step])) if left else after
            then = _numbered(step.then, number + 1, following)
            otherwise = _numbered(step.otherwise, number + 1 + len(then), following)
            if_true = number + 1 if then else following
            if_false = number + 1 + len(then) if otherwise else following
            code += [Numbered(step, if_true, if_false), *then, *otherwise]
        else:
            code.append(Numbered(step, following, following))
    return code


def _live_locals(program: Program) -> Mapping[str, Set[str]]:
    """A jump by a variable is taken to lead to any routine that an expression names."""
    live: dict[str | None, set[str]] = defaultdict(set)
    before: dict[str | None, list[tuple[str | None, frozenset[str]]]] = defaultdict(list)

    def note(routine: str, steps: Iterable[Instruction], assigned: frozenset[str]) -> None:
        for step in steps:
            for part in (part for each in expressions_of(step) for part in each.parts()):
                if part.op in ("local", "local_ref") and part.value not in assigned:
                    live[routine].add(str(part.value))
                elif part.op == "routine":
                    before[str(part.value)].append((None, frozenset()))
            if isinstance(step, Assign) and step.local:
                assigned |= {step.name}
            elif isinstance(step, Keep | Call):
                assigned |= {step.into}
            elif isinstance(step, Branch):
                note(routine, step.then, assigned)
                note(routine, step.otherwise, assigned)
            elif isinstance(step, Jump | OfferChoice | Gather):
                before[step.to if isinstance(step.to, str) else None].append((routine, assigned))
            elif isinstance(step, Draw):
                for to in leads_to(step):
                    before[to].append((routine, assigned))
            elif isinstance(step, Stop) and step.resume:
                before[step.resume].append((routine, assigned))

    for routine, steps in program.routines.items():
        note(routine, steps, frozenset())
    pending = [(routine, name) for routine, names in live.items() for name in names]
    for later, name in pending:
        for earlier, assigned in before[later]:
            if name not in assigned and name not in live[earlier]:
                live[earlier].add(name)
                pending.append((earlier, name))
    return {routine: live[routine] for routine in program.routines}
