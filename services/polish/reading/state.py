"""A story file's `state`, and the keys that use it: `if`, `until`, `do` and braces."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar, get_args

from fablewire.polish.codes import Code, Line, Report, Where, blamed, file_of
from fablewire.polish.ink import Script
from fablewire.polish.reading.cast import claim
from fablewire.polish.reading.expressions import Mistake, Vocabulary, split_statements
from fablewire.polish.reading.fields import Fields, as_text, listed
from fablewire.polish.reading.format.keys import VARIABLE
from fablewire.polish.reading.scripting.variables import check_assignments, complete, shared
from fablewire.polish.reading.syntax.tree import Node, Series, Table, Word
from fablewire.polish.story import MOST_STATEMENTS, MOST_VARIABLES, within_limit
from fablewire.shared.plot.expressions import (
    LARGEST,
    LONGEST_TEXT,
    Expression,
    Freedom,
    Setter,
    Statement,
    Unit,
    Variable,
    Words,
    is_name,
    slots,
)
from fablewire.shared.text.naming import spoken

_WHOLE = re.compile(r"[-+]?[0-9][0-9_,]{0,14}")
JSON_TAG = re.compile(r'\{\s*"[^"]*"\s*:')
_Read = TypeVar("_Read")


def read_state(
    top: Fields, places: dict[tuple[str, str], Where], script: Script | None
) -> tuple[dict[str, Variable], set[str], dict[str, Fields]]:
    """The variables, those that do not say what kind of value they hold, and each as written."""
    within_limit(top.count("state"), MOST_VARIABLES, "variables", top.line_of("state"))
    state, kindless, table = {}, set(), top.values.get("state")
    written = {}
    for name, node in top.table("state").items():
        what = f'variable "{name}"'
        if isinstance(node, Series):
            node = Table(node.line, {"of": node}, {"of": Word(node.line, "of")})
        fields = written[name] = Fields(node, what, VARIABLE.keys, top.report, VARIABLE.lone)
        fields.line = table.keys[name].line if isinstance(table, Table) else node.line
        if not is_name(name):
            fix = "Use letters, digits and _, and none of `and`, `or`, `not`, `true` and `false`."
            top.report.add(Code.WRONG_VALUE, fields.line, f"{what} cannot be named so.", fix)
        elif not claim(places, "variable", name, fields):
            continue
        elif script and name in script.variables:
            complete(name, fields, script)
            state[name] = shared(name, _variable(name, fields), fields, script)
        else:
            state[name] = _variable(name, fields)
            if not (state[name].text or any(map(fields.has, ("start", "of", "max")))):
                kindless.add(name)
    if script:
        check_assignments(state, script, top.report)
    return state, kindless, written


def _variable(name: str, fields: Fields) -> Variable:
    is_bounded = fields.has("min") or fields.has("max")
    for key in ("start", "of", "min", "max"):
        if any(as_text(node) == "" for node in listed(fields.values.get(key))):
            message = f'"{key}" of {fields.what} is empty.'
            fix = 'For free text, write `text: ""`. Or give it true or false, a `max`, or an `of`.'
            fields.report.add(Code.WRONG_VALUE, fields.line_of(key), message, fix)
    if "text" in fields.values:
        variable = _text(fields)
    elif "of" in fields.values:
        variable = _one_of(fields)
        if is_bounded:
            fields.wrong("of", "left out, if there is a `min` or a `max`")
    elif is_bounded or re.match(r"[-+]?\d", fields.text("start")):
        variable = _number(name, fields)
    else:
        variable = Variable(start=False)
        if fields.text("start", "no").lower() in ("true", "yes", "on", "false", "no", "off"):
            variable = Variable(start=fields.switch("start"))
        else:
            fields.wrong(
                "start", "true or false, a number with a `max`, a word of an `of`, or a `text`"
            )
    show = fields.text("show")
    show = {"true": spoken(name), "yes": spoken(name), "false": "", "no": ""}.get(
        show.lower(), show
    )
    set_by = fields.option("set_by", get_args(Setter), "story")
    return _freed(variable, fields).but(show=show, set_by=set_by)


def _freed(variable: Variable, fields: Fields) -> Variable:
    if not variable.is_number:
        for key in filter(fields.has, ("free", "unit")):
            fields.wrong(key, "left out, unless the variable is a number")
    elif fields.has("free"):
        unit = fields.option("unit", get_args(Unit), "minutes") if fields.has("unit") else None
        return variable.but(free=fields.option("free", get_args(Freedom), "down"), unit=unit)
    elif fields.has("unit"):
        message = f"{fields.what} has a `unit`, and does not say which way time moves it."
        fix = "Add `free: down` or `free: up`."
        fields.report.add(Code.MISSING, fields.line_of("unit"), message, fix)
    return variable


def _text(fields: Fields) -> Variable:
    variable = Variable(start=fields.text("text"), text=True)
    for key in filter(fields.has, ("start", "of", "min", "max")):
        fields.wrong(key, "left out, if there is a `text`")
    if not variable.admits(variable.start):
        fields.wrong("text", f"at most {LONGEST_TEXT} characters long")
    return variable


def _one_of(fields: Fields) -> Variable:
    words = fields.words("of")
    if not words:
        fields.wrong("of", "a list of words")
        return Variable(start=False)
    typed = fields.text("start", words[0]).casefold()
    start = next((word for word in words if word.casefold() == typed), None)
    if start is None:
        fields.wrong("start", f"one of {', '.join(words)}")
    return Variable(start=start or words[0], of=words)


def _number(name: str, fields: Fields) -> Variable:
    def whole(key: str, default: int) -> int:
        typed = fields.text(key, str(default)).replace("−", "-").removesuffix(".0")
        if _WHOLE.fullmatch(typed) and re.fullmatch(r"[^,]*(?:,\d{3})*", typed):
            number = int(re.sub("[_,]", "", typed))
            if abs(number) <= LARGEST:
                return number
        fields.wrong(key, f"a whole number, from -{LARGEST} to {LARGEST}")
        return default

    if not fields.has("max"):
        message = f"{fields.what} is a number with no `max`, which the proof needs."
        fix = f"Write `{name}: {{start: {fields.text('start', '0')}, max: 99}}`, or what suits."
        fields.report.add(Code.MISSING, fields.line, message, fix)
    low, high = whole("min", 0), whole("max", LARGEST)
    if low > high:
        fields.wrong("max", f"at least its `min`, {low}")
    variable = Variable(start=0, min=low, max=max(low, high))
    start = whole("start", int(variable.clamp(0)))
    if low <= high and not variable.admits(start):
        fields.wrong("start", variable.holds)
    return variable.but(start=variable.clamp(start))


class Rules:
    """Reads expressions out of a story's fields, and reports each mistake at its line."""

    def __init__(
        self, known: Vocabulary, report: Report, kindless: set[str], *, fills_braces: bool
    ) -> None:
        self._kindless = kindless
        self.words: dict[str, Words] = {}
        self._worded: dict[tuple[str, Where], list[Word]] = defaultdict(list)
        """The texts that have braces, by the file and line of the part that tells them."""
        self._known, self._report, self._fills_braces = known, report, fills_braces

    def condition(self, fields: Fields, key: str) -> Expression | None:
        """A list holds if all of it does."""
        if key not in fields.values:
            return None
        sound = tuple(test for _, _, test in self.each(fields, key, self._known.condition))
        return Expression(op="and", args=sound) if sound[1:] else next(iter(sound), None)

    def each(
        self, fields: Fields, key: str, read: Callable[[str], Expression]
    ) -> Iterator[tuple[str, int, Expression]]:
        """Of a list's conditions, those that are sound, each with its text and its line."""
        for text, node in self._texts(fields, key):
            if test := self._try(read, text, node, 0, f"the `{key}` of {fields.what}"):
                yield text, node.line, test

    def statements(self, fields: Fields) -> tuple[Statement, ...]:
        if "do" not in fields.values:
            return ()
        typed = []
        for text, node in self._texts(fields, "do"):
            parts = split_statements(text)
            starts = accumulate((len(part) + 1 for part in parts), initial=0)
            typed += [(part, node, start) for part, start in zip(parts, starts, strict=False)]
        within_limit(len(typed), MOST_STATEMENTS, f"statements in {fields.what}", fields.line)
        what = f"the `do` of {fields.what}"
        read = (self._try(self._known.statement, *each, what) for each in typed)
        return tuple(filter(None, read))

    def text(self, fields: Fields, key: str, default: str = "") -> str:
        """The text as it was typed. If it has braces, their meaning is kept in `words`."""
        if (text := fields.text(key)) and self._fills_braces:
            self._keep_words(text, fields, key, fields.values[key])
        return text or default

    def tags(self, fields: Fields, tags: Sequence[str]) -> None:
        """Their braces are a text's, except that JSON is for the game to read."""
        nodes = {as_text(node): node for node in listed(fields.values.get("tags"))}
        for tag in (each for each in tags if not JSON_TAG.search(each)):
            self._keep_words(tag, fields, "tags", nodes.get(tag) or fields.values["tags"])

    def _keep_words(self, text: str, fields: Fields, key: str, node: Node) -> None:
        try:
            if words := self.read_words(text):
                self.words[text] = words
                if isinstance(node, Word):
                    self._worded[file_of(fields.line), fields.line].append(node)
                self._check_printed(words)
        except Mistake as mistake:
            message = f"in the `{key}` of {fields.what}, {mistake}."
            self._report.add(mistake.code, _line_of(mistake, text, node, 0), message, mistake.fix)

    def place_of_words(self, part: Where, given: Sequence[tuple[Expression, bool]]) -> Where:
        """Of the words in braces that a part tells only if these conditions come out so."""
        from fablewire.polish.reading.words import sides_in

        places = (
            word.place(start, end)
            for word in self._worded[file_of(part), part]
            for own, start, end in sides_in(word.text)
            if [(self._known.condition(text), side) for text, side in own] == list(given)
        )
        if found := [each for each in places if isinstance(each, Line) and each.end]:
            found[0].others = tuple(found[1:])
            return found[0]
        # With no column, it stands for no text.
        return Line.at(part, 0) if isinstance(part, int) else part

    def read_words(self, text: str, language: str = "") -> Words | None:
        if not (self._fills_braces and ("{" in text or "}" in text)):
            return None
        # Only a story with braces pays for compiling the patterns of spacing.
        from fablewire.polish.reading.words import read_words

        return read_words(text, replace(self._known, language=language))

    def _check_printed(self, words: Words) -> None:
        """Whoever prints such a variable expects text, and would get "false"."""
        for value in (slot.value for slot in slots(words) if not slot.either):
            if value.op == "var" and value.value in self._kindless:
                fix = "Give it a `text`, an `of` that lists its words, a `max`, or `start: false`."
                message = f"`{value.value}` is printed, but nothing says what it holds"
                raise Mistake(Code.TYPE, message, fix)

    def _texts(self, fields: Fields, key: str) -> list[tuple[str, Node]]:
        found: list[tuple[str, Node]] = []
        for node in listed(fields.values.get(key)):
            if isinstance(node, Table | Series):
                example = "gold -= 6" if key == "do" else "gold >= 6"
                fields.wrong(key, f"text, such as `{example}`", node.line)
            else:
                found.append((as_text(node) or "", node))
        return found

    def _try(
        self, read: Callable[[str], _Read], text: str, node: Node, start: int, what: str
    ) -> _Read | None:
        try:
            return read(text)
        except Mistake as mistake:
            typed = text.strip() if len(text) <= 80 else f"{text[:80]}…"
            line = _line_of(mistake, text, node, start)
            self._report.add(mistake.code, line, f"in {what}, `{typed}`: {mistake}.", mistake.fix)
            return None


def _line_of(mistake: Mistake, text: str, node: Node, start: int) -> int:
    """Its own, in a value of several lines. That holds `text`, at `start` or further on."""
    if not isinstance(node, Word):
        return node.line
    first, last = mistake.at or (0, len(text))
    if named := blamed(str(mistake), text[first:last]):
        first, last = first + named[0], first + named[1]
    start = node.text.find(text, start)
    return node.place(start + first, start + last)
