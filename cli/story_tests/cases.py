"""What a test says, and the reading of it from a file."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Final, Literal

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.decoding import decode
from fablewire.polish.reading.effects import written_effect
from fablewire.polish.reading.fields import Directory, Fields, as_text, canonical
from fablewire.polish.reading.syntax.tree import Node, Series, Table, Word
from fablewire.polish.reading.syntax.yaml_text import yaml_tree
from fablewire.shared.api.requests import ACTION_CHARS
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.errors import Refusal
from fablewire.shared.language import in_language, translation_for
from fablewire.shared.plot.decks.steps import DECK
from fablewire.shared.plot.expressions import Variable, slots
from fablewire.shared.plot.lines import NARRATOR
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK
from fablewire.shared.plot.values.data import Value
from fablewire.shared.world.effects import Effect
from fablewire.shared.world.entities import Character

_CHECKS: Final = (
    *("ending", "state", "reads", "never_reads", "says", "tags", "commands"),
    *("offers", "can", "cannot"),
)
_MAY_BE_EMPTY: Final = ("offers", "tags", "commands")
_MOVES: Final = ("choose", "type", "enter", "set", "free", "effects", "language")
_TEST: Final = ("name", "play", *_CHECKS, "seed", "rolls", "language")
_STEP: Final = (*_MOVES, "rolls", *_CHECKS)
_PROSE: Final = ("type", "reads", "never_reads", "says")
"""A label that is cut short fails its test, but these would pass for less than was meant."""
_TRUTH: Final = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

Rolls = tuple[int | str, ...]
"""The faces that dice show, or for a draw the id of the card that it picks."""


@dataclass(frozen=True)
class Expectations:
    """What must be so at some point of a game."""

    ending: str = ""
    state: dict[str, Value] = field(default_factory=dict)
    """Variables, and the ids of options and paths, which are true once they are taken."""
    reads: tuple[str, ...] = ()
    never_reads: tuple[str, ...] = ()
    says: tuple[tuple[str, str], ...] = ()
    """Speakers, each with a phrase of one of their lines."""
    tags: tuple[str, ...] | None = None
    commands: tuple[str, ...] | None = None
    """These two are told in this order, among any others. If one is empty, none are told."""
    offers: tuple[str, ...] | None = None
    can: tuple[str, ...] = ()
    cannot: tuple[str, ...] = ()
    lines: dict[str, int] = field(default_factory=dict, compare=False)
    """By key."""


@dataclass(frozen=True)
class CaseStep:
    move: Literal["any", "choose", "type", "enter", "set", "free", "effects", "language", "none"]
    """`any` is a bare line: a label, an id or typed words, whichever it turns out to be."""
    words: str = ""
    values: dict[str, Value] = field(default_factory=dict)
    effects: tuple[Effect, ...] = ()
    rolls: Rolls = ()
    checks: Expectations = field(default_factory=Expectations)
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Case:
    name: str
    steps: tuple[CaseStep, ...]
    checks: Expectations
    seed: str = ""
    rolls: Rolls = ()
    language: str = ""
    """The translation that it plays, if not the story's own language."""


def loosely(label: str) -> str:
    """A label without its case and punctuation, some of which YAML takes for its own."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    kept = (char if unicodedata.category(char)[0] != "P" else " " for char in folded)
    return " ".join("".join(kept).split()) or folded


def as_call(name: str, args: Iterable[object]) -> str:
    """A command, as a test writes it."""
    return f"{name}({json.dumps(list(args), ensure_ascii=False)[1:-1]})"


def read_cases(source: bytes, playbook: Playbook, report: Report) -> list[Case]:
    """Reports each mistake at its line. The tests are of no use if `report.failed`."""
    try:
        if len(source) > STORY_BYTES:
            fix = "Split it, and name each part with --tests."
            raise Fatal(Code.LIMIT, 1, f"the file is over {STORY_BYTES >> 20} MiB.", fix)
        tree = yaml_tree(decode(source), report)
    except Fatal as fault:
        report.extend([fault.diagnostic])
        return []
    reader = _Reader(playbook, report)
    return [reader.case(node, number) for number, node in enumerate(_items(tree), 1)]


def _items(node: Node | None) -> list[Node]:
    """A lone value is a list of one. Here `null` is a word like any other: it may be a label."""
    items = node.items if isinstance(node, Series) else [node] if node else []
    return [item for item in items if not (isinstance(item, Word) and not item.text.strip())]


def _words(node: Node) -> str | None:
    return node.text.strip() if isinstance(node, Word) else as_text(node)


class _Reader:
    def __init__(self, playbook: Playbook, report: Report) -> None:
        self._playbook, self._report = playbook, report
        paths = (path.id for dilemma in playbook.dilemmas for path in dilemma.paths)
        taken = (*paths, *(option.id for option in playbook.options), *playbook.cards)
        self._state = dict.fromkeys(taken, Variable(start=False)) | playbook.state
        own = (name for name in playbook.program.variables if not name.startswith((INK, DECK)))
        self._readable = Directory("variable, option or path", [*self._state, *own])
        theirs = (name for name, each in playbook.state.items() if each.is_settable)
        self._settable = Directory("variable with a `set_by`", theirs)
        free = (name for name, each in playbook.state.items() if each.free)
        self._free = Directory("variable with a `free`", free)
        self._cards = Directory("card", playbook.cards)
        self._entries = Directory("entry", playbook.program.entries)
        cast = (each.id for each in playbook.world.every(Character))
        self._speakers = Directory("speaker", [NARRATOR, *cast], playbook.speakers.items())
        self._ids = {*taken, *(way.id for way in playbook.choices), *playbook.program.offers}
        self._ids |= {key.removeprefix(INK) for key in playbook.program.offers}
        self._labels_in = cache(lambda language: labels_of(in_language(playbook, language)))
        self._labels: dict[str, str] = {}

    def case(self, node: Node, number: int) -> Case:
        fields = Fields(node, f"test {number}", _TEST, self._report, prose=_PROSE)
        self._labels = self._labels_in(language := self._language(fields))
        steps = enumerate(_items(fields.values.get("play")), 1)
        return Case(
            name=" ".join(self._texts(fields, "name")) or f"test {number}",
            steps=tuple(self._step(each, f"step {n} of test {number}") for n, each in steps),
            checks=self._checks(fields),
            seed=fields.text("seed"),
            rolls=self._rolls(fields),
            language=language,
        )

    def _language(self, fields: Fields) -> str:
        try:
            return translation_for(self._playbook, fields.text("language"))
        except Refusal:
            fields.wrong("language", f"one of {', '.join(self._playbook.languages)}")
            return ""

    def _step(self, node: Node, what: str) -> CaseStep:
        has_keys = isinstance(node, Table) and any(canonical(k) in _STEP for k in node.entries)
        if not has_keys and (words := _words(node)):
            return CaseStep("any", self._short(words, what, node.line), line=node.line)
        if isinstance(node, Series):
            fix = "Put a label that starts with a bracket in quotes."
            self._report.add(Code.WRONG_VALUE, node.line, f"{what} is a list.", fix)
            return CaseStep("none")
        fields = Fields(node, what, _STEP, self._report, prose=_PROSE)
        moves = [move for move in _MOVES if move in fields.values]
        if len(moves) > 1:
            message = f"{what} has both `{moves[0]}` and `{moves[1]}`."
            self._report.add(Code.AT_ODDS, node.line, message, "Make two steps of it.")
        elif moves and len(_items(fields.values[moves[0]])) != 1 and moves != ["effects"]:
            is_a_table = moves[0] in ("set", "free")
            fields.wrong(moves[0], "keys and values" if is_a_table else "one line of text")
        elif not moves and "rolls" in fields.values:
            fields.wrong("rolls", "beside the `choose`, `type`, `enter` or `set` that rolls them")
        words = "".join((*self._texts(fields, "choose"), *self._texts(fields, "type")))
        words = fields.reference("enter", self._entries, "enters") or words
        if moves == ["language"]:
            words = self._language(fields) or self._playbook.language
            self._labels = self._labels_in(words)
        return CaseStep(
            moves[0] if moves else "none",
            self._short(words, what, node.line),
            self._values(fields, "set", self._settable) | self._values(fields, "free", self._free),
            tuple(self._effects(fields)),
            self._rolls(fields),
            self._checks(fields),
            node.line,
        )

    def _checks(self, fields: Fields) -> Expectations:
        for key in (key for key in _CHECKS if key in fields.values and key not in _MAY_BE_EMPTY):
            if not _items(fields.values[key]):
                fields.wrong(key, "what is expected, or else left out")
        # A slip here would pass for ever.
        for name in self._texts(fields, "cannot"):
            if name not in self._ids and loosely(name) not in self._labels:
                message = f'{fields.what} says `cannot` of "{name}", which is nowhere in the story.'
                fix = self._report.guess(name, [*self._labels.values(), *self._ids])
                fix = fix or "Write a label, or the id of an option whose label has braces."
                self._report.add(Code.UNKNOWN_ID, fields.line_of("cannot"), message, fix)
        return Expectations(
            ending=" ".join(self._texts(fields, "ending")),
            state=self._values(fields, "state", self._readable),
            reads=self._texts(fields, "reads"),
            never_reads=self._texts(fields, "never_reads"),
            says=tuple(self._says(fields)),
            tags=self._listed(fields, "tags"),
            commands=tuple(self._commands(fields)) if "commands" in fields.values else None,
            offers=self._listed(fields, "offers"),
            can=self._texts(fields, "can"),
            cannot=self._texts(fields, "cannot"),
            lines={key: node.line for key, node in fields.values.items()},
        )

    def _says(self, fields: Fields) -> Iterator[tuple[str, str]]:
        for node in _items(fields.values.get("says")):
            entries = node.entries.items() if isinstance(node, Table) else ()
            said = [
                (who, _words(each)) for who, given in entries for each in _items(given) or [given]
            ]
            if not said or not all(phrase for _, phrase in said):
                fields.wrong("says", 'speakers and their words, as in {oda: "Mind it."}', node.line)
                continue
            for who, phrase in said:
                if speaker := fields.find(who, self._speakers, "has `says` of", node.line):
                    yield speaker, str(phrase)

    def _commands(self, fields: Fields) -> Iterator[str]:
        for text in self._texts(fields, "commands"):
            call = re.fullmatch(r"([^\s()]+) *(?:\((.*)\))?", text)
            try:
                args = json.loads(f"[{call[2] or ''}]") if call else None
            except (ValueError, RecursionError):
                args = None
            if call and args is not None:
                yield call[1] if call[2] is None else as_call(call[1], args)
            else:
                fields.wrong("commands", 'calls such as ring or show("oda", 2), one to a line')

    def _listed(self, fields: Fields, key: str) -> tuple[str, ...] | None:
        return self._texts(fields, key) if key in fields.values else None

    def _texts(self, fields: Fields, key: str) -> tuple[str, ...]:
        texts = [(_words(node), node.line) for node in _items(fields.values.get(key))]
        for line in (line for text, line in texts if not text):
            fields.wrong(key, "text, in quotes if it has a bracket or a colon", line)
        return tuple(text for text, _ in texts if text)

    def _values(self, fields: Fields, key: str, among: Directory) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for typed, node in fields.table(key).items():
            if name := fields.find(typed, among, "checks" if key == "state" else "sets", node.line):
                if (variable := self._state.get(name)) is None:
                    # A script's variable may hold anything, so it is compared as it is printed.
                    values[name] = ", ".join(_words(each) or "" for each in _items(node))
                    continue
                value = _value(_words(node) or "", variable)
                if value is not None and variable.admits(value):
                    values[name] = value
                else:
                    fields.wrong(name, variable.holds, node.line)
        return values

    def _effects(self, fields: Fields) -> Iterator[Effect]:
        given = fields.values.get("effects")
        for node in (_items(given) or [given]) if given else ():
            if effect := written_effect(node):
                yield effect
            else:
                fields.wrong("effects", "a list of such as {give: key, to: wren}", node.line)

    def _rolls(self, fields: Fields) -> Rolls:
        rolls: list[int | str | None] = []
        for text in self._texts(fields, "rolls"):
            for word in [text] if self._cards.find(text) else text.replace(",", " ").split():
                if re.fullmatch("[1-9][0-9]{0,9}", word):
                    rolls.append(int(word))
                elif self._cards.ids and not re.fullmatch("[-+.0-9]+", word):
                    rolls.append(fields.find(word, self._cards, "draws", fields.line_of("rolls")))
                else:
                    fields.wrong("rolls", "a list of the faces that the dice show, each 1 or more")
                    return ()
        return tuple(filter(None, rolls))

    def _short(self, words: str, what: str, line: int) -> str:
        if len(words) > ACTION_CHARS:
            message = f"{what} is over {ACTION_CHARS:,} characters, which no player may send."
            self._report.add(Code.LIMIT, line, message, "Shorten it.")
        return words


def labels_of(playbook: Playbook) -> dict[str, str]:
    """Every label in the story, by its loose form."""
    labels = (*(each.label for each in playbook.options), *(way.label for way in playbook.choices))
    labels += tuple(card.label for card in playbook.cards.values())
    own = (offer.label for offer in playbook.program.offers.values() if offer.label)
    plain = ("".join(map(str, words)) for words in own if not any(slots(words)))
    return {loosely(label): label.strip() for label in (*labels, *plain) if label}


def _value(typed: str, variable: Variable) -> Value | None:
    if variable.text:
        return typed
    if variable.is_number:
        whole = re.fullmatch(r"([-+]?[0-9]{1,10})(?:\.0+)?", typed.replace("−", "-"))
        return int(whole[1]) if whole else None
    words: dict[str, Value] = {word.casefold(): word for word in variable.of} or dict(_TRUTH)
    return typed if typed in variable.of else words.get(typed.casefold())
