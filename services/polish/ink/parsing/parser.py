"""One ink file, line by line. After a mistake it reads on from the next line."""

import re
from collections.abc import Callable
from typing import Final

from fablewire.polish.codes import MOST_OF_A_CODE, Code, Report
from fablewire.polish.ink.limits import DEEPEST_WEAVE, Reading, complain, past_limit
from fablewire.polish.ink.parsing.content_parser import ContentParser
from fablewire.polish.ink.parsing.scanner import ID_TAG, LETTER, NAME, Mistake
from fablewire.polish.ink.syntax import (
    Address,
    Apply,
    Aside,
    Assignment,
    Chain,
    Choice,
    Constant,
    Divert,
    ExternalDeclaration,
    Flow,
    Global,
    Included,
    ListDeclaration,
    Misread,
    Name,
    Node,
    Parameter,
    Perform,
    Point,
    Result,
    Sign,
    Text,
    Tree,
)
from fablewire.shared.plot.program import Source
from fablewire.shared.plot.values.data import LARGEST_EXACT

Include = Callable[[str, Source], list[Node]]
"""Parses another file into the same tree, and gives what it has before its first knot."""

_HEADING: Final = re.compile(rf"(==++)[ \t]*+|=[ \t]*+(?={NAME})")
_FUNCTION: Final = re.compile(r"function[ \t]++")
_RULE: Final = re.compile(r"[ \t]*+=*+")
_PARAMETER: Final = re.compile(rf"[ \t]*+(ref(?:[ \t]++|(?=->)))?(->)?[ \t]*+(?={NAME})")
_BULLETS: Final = re.compile(r"(?:\*[ \t]*+)++|(?:\+[ \t]*+)++")
_DASHES: Final = re.compile(r"(?:-(?!>)[ \t]*+)++")
_LABEL: Final = re.compile(rf"\([ \t]*+(?={NAME})")
_KEYWORD: Final = re.compile(rf"(VAR|CONST|LIST|EXTERNAL|INCLUDE)(?!{LETTER})[ \t]*+")
_TODO: Final = re.compile(rf"TODO(?!{LETTER})[ \t]*+:?+[ \t]*+[^\n]++")
_TEMP: Final = re.compile(rf"temp(?!{LETTER})[ \t]*+")
_RETURN: Final = re.compile(rf"return(?!{LETTER})")
_SETS: Final = re.compile(rf"({NAME})[ \t]*+(?:([-+]?)=(?!=)|(\+\+|--))")
_REST: Final = re.compile(r"[^\n]*+")
_PREVIEW: Final = re.compile(r"[ \t\n]*+([^\n]{0,200})")
_LINE_END: Final = re.compile(r"[ \t]*+(?:\n|\Z)")
_NEXT_ITEM: Final = re.compile(r"[ \t\n]*+,")
_ESCAPED: Final = "{}|[]"


class Parser(ContentParser):
    def __init__(
        self, text: str, file: str, reading: Reading, tree: Tree, include: Include, report: Report
    ) -> None:
        super().__init__(text, file, reading)
        self._tree, self._include, self._report = tree, include, report
        self._flow, self._mistakes = tree.top, 0
        self._outer_weave = 0
        """How deep among choices and gathers these braces, or this file, began."""

    def parse(self) -> list[Node]:
        """Its knots and declarations go into the tree. It gives what comes before the knots."""
        self._tree.is_seeded |= "SEED_RANDOM" in self.text
        self._tree.has_glue |= "<>" in self.text
        self._tree.written_ids.update(ID_TAG.findall(self.text))
        opening = self._lines(in_braces=False)
        knot = self._tree.top
        while heading := self.match(_HEADING):
            flow = self._flow = Flow(self.here(), "")
            self._guarded(self._heading)
            (self._tree.top if heading[1] else knot).parts.append(flow)
            knot = flow if heading[1] else knot
            flow.content = self._lines(in_braces=False)
            last = self.position - 1
            while self.text[last] in " \t\n":
                last -= 1
            flow.end_line = knot.end_line = self.source(last)[1]
        return opening

    def block(self) -> list[Node]:
        setting, in_tag = self.setting, self.in_tag
        lines = self._lines(in_braces=True)
        self.setting, self.in_tag = setting, in_tag
        return lines

    def diverts(self, *, may_be_bare: bool = False) -> list[Node]:
        found = super().diverts(may_be_bare=may_be_bare)
        self._flow.diverts.update(x.path[0] for x in found if isinstance(x, Divert) and x.path)
        return found

    def _lines(self, *, in_braces: bool) -> list[Node]:
        outer, self._outer_weave = self._outer_weave, self.reading.weave
        found = self._statements(in_braces=in_braces)
        self.reading.weave, self._outer_weave = self._outer_weave, outer
        return found

    def _statements(self, *, in_braces: bool) -> list[Node]:
        found: list[Node] = []
        while True:
            self.blank()
            if self.position == len(self.text) or _HEADING.match(self.text, self.position):
                return found
            if in_braces and self.sees(("}", "-")) and not self.sees("->"):
                return found
            if not in_braces and self.sees(("}", "|")):
                found.append(self._stray_sign())
                continue
            self.setting, self.in_tag = "line", False
            found += self._guarded(self._statement)

    def _stray_sign(self) -> Node:
        """After a mistake, it may close the brace that was misread."""
        at = self.here()
        if self._mistakes or self.reading.reads_on:
            self.match(_REST)
        else:
            self._ignored("ink reads no more of a file after a line that starts with a stray `{}`.")
            self.position = len(self.text)
        return Misread(at, end=self.position)

    def _ignored(self, message: str) -> None:
        """ink gives no error for these."""
        sign = self.text[self.position]
        fix = f"Remove it, or write `\\{sign}` if it is only text."
        complain(self._report, Code.INK_CUT_OFF, self.here(), message.format(sign), fix)

    def _guarded(self, read: Callable[[], list[Node]]) -> list[Node]:
        start = self.position
        try:
            return read()
        except Mistake as mistake:
            at = self.source(mistake.position)
            complain(self._report, Code.INK_SYNTAX, at, mistake.message, mistake.fix)
        self._mistakes += 1
        if self._mistakes >= MOST_OF_A_CODE:
            self.position = len(self.text)
        elif self.position <= start or not _HEADING.match(self.text, self.position):
            self.position = max(self.position, start)
            self.match(_REST)
        return [Misread(self.source(start), end=self.position)]

    def _end_line(self, fix: str = "Move it to a line of its own.") -> None:
        if not self.match(_LINE_END):
            self.spaces()
            if (sign := self.text[self.position]) in _ESCAPED:
                fix = f"Remove it, or write `\\{sign}` if it is only text."
            raise self.missing("the end of the line", fix)

    def _statement(self) -> list[Node]:
        at, first = self.here(), self.text[self.position]
        if self.sees(("->", "<-")):
            found = self.diverts()
        elif first == "-":
            return [self._gather(at)]
        elif first in "*+":
            found = [self._choice(at)]
        elif self.take("~"):
            found = self._logic_line(at)
        elif self.match(_TODO):
            found = [Aside(at)]
        elif keyword := self.match(_KEYWORD):
            found = [self._declaration(keyword[1], at)]
        else:
            found = self._text_line(at)
        self._end_line()
        return found

    def _text_line(self, at: Source) -> list[Node]:
        found = self.content()
        if found and isinstance(last := found[-1], Text):
            last.text = last.text.rstrip(" \t")
        self.close_tag(found)
        is_tag = found and isinstance(found[0], Sign) and found[0].mark == "open_tag"
        return found if is_tag else [*found, Sign(self.source(self.position), "newline")]

    # Choices and gathers

    def _depth_of(self, signs: re.Pattern[str], at: Source) -> int:
        found = self.match(signs)
        depth = found[0].count(found[0][0]) if found else 0
        self.reading.weave = self._outer_weave + depth
        if self.reading.weave > DEEPEST_WEAVE:
            message = f"a choice or a gather is nested over {DEEPEST_WEAVE} deep."
            raise past_limit(at, message, "Move the inner part to a stitch.")
        return depth

    def _label(self) -> str:
        if not self.match(_LABEL):
            return ""
        label = self.name()
        fix = "A label is one word. Write `\\(` for a bracket that is only text."
        self.expect(")", "`)` after the label", fix)
        return label

    def _gather(self, at: Source) -> Point:
        depth, label = self._depth_of(_DASHES, at), self._label()
        following = _PREVIEW.match(self.text, self.position)
        return Point(at, depth, label, f"-{following[1] if following else ''}")

    def _choice(self, at: Source) -> Choice:
        is_once = self.sees("*")
        depth, label = self._depth_of(_BULLETS, at), self._label()
        if label:
            self.newline()
        self.spaces()
        conditions = []
        while self.take("{"):
            conditions.append(self.required("a condition after `{`"))
            fix = "Braces that start a choice are its condition. For text, put `\\ ` before them."
            self.expect("}", "`}` after the choice's condition", fix)
            self.newline()
            self.spaces()
        self.setting, begins = "choice", self.position
        start = self.close_tag(self.content())
        offered: list[Node] = []
        chosen: list[Node] = []
        ends = self.position
        if self.take("["):
            offered = self.close_tag(self.content())
            self.expect("]", "a closing `]`", "Close it, or write `\\[` if it is only text.")
            ends, chosen = self.position, self.close_tag(self.content())
        is_fallback = not (start or offered or chosen)
        if not (start or offered) and self.sees(("}", "|", "]")):
            self._ignored("ink ignores the rest of this choice, from the stray `{}` on.")
            self.match(_REST)
        end = self.position
        chosen += (*self.diverts(may_be_bare=True), Sign(self.source(self.position), "newline"))
        source = self.text[begins : self.position if is_fallback else ends]
        parts = conditions, start, offered, chosen
        return Choice(at, depth, label, source, is_once, *parts, is_fallback, end=end)

    # Logic

    def _logic_line(self, at: Source) -> list[Node]:
        """One that calls anything ends a line, since what it calls may write one."""
        self.spaces()
        calls = self.calls
        found = self._logic_statement(at)
        if isinstance(found, Assignment) and isinstance(found.value, Address):
            self._flow.diverts.add(found.name)
        return [found, Sign(at, "newline")] if self.calls > calls else [found]

    def _logic_statement(self, at: Source) -> Node:
        if self.match(_RETURN):
            return Result(at, self.expression())
        if self.match(_TEMP):
            name = self._named("the variable's name")
            self._flow.temporaries.setdefault(name, at)
            self.expect("=", "`=` and a value", f"Write `~ temp {name} = 0`.")
            return Assignment(at, name, self.required("a value after `=`"), declares=True)
        if sets := self.match(_SETS):
            value = Constant(at, 1) if sets[3] else self.required("a value after `=`")
            if sign := sets[2] or sets[3]:
                op = "sum" if "+" in sign else "-"
                value = Chain(at, Name(at, (sets[1],)), [(op, value)])
            return Assignment(at, sets[1], value)
        start, call = self.position, self.expression()
        if isinstance(call, Apply):
            return Perform(at, call)
        self.position = start
        fix = "Write `~ x = 1`, `~ x += 1`, `~ x++`, `~ temp x = 1`, `~ f()` or `~ return`."
        raise self.missing("an assignment or a call after `~`", fix)

    # Declarations

    def _named(self, what: str) -> str:
        if name := self.name():
            return name
        raise self.missing(what, "A name has only letters, digits and `_`.")

    def _heading(self) -> list[Node]:
        flow = self._flow
        flow.is_function = bool(self.match(_FUNCTION))
        flow.name = self._named("a name in this heading")
        flow.parameters = self._parameters() or []
        self.match(_RULE)
        self._end_line("A name is one word: join several with `_`.")
        return []

    def _parameters(self) -> list[Parameter] | None:
        self.spaces()
        if not self.take("("):
            return None
        found = []
        while parameter := self.match(_PARAMETER):
            self.here()
            found.append(Parameter(self.name(), is_ref=bool(parameter[1])))
            if parameter[2]:
                self._flow.diverts.add(found[-1].name)
            self.spaces()
            if not self.take(","):
                break
        self.expect(")", "`)` after the parameters", "Write them as `(a, ref b, -> c)`.")
        return found

    def _declaration(self, keyword: str, at: Source) -> Node:
        if keyword == "INCLUDE":
            rest = self.match(_REST)
            path = rest[0].rstrip(" \t") if rest else ""
            if not path:
                raise self.missing("a file's name after INCLUDE", "Write `INCLUDE other.ink`.")
            return Included(at, self._include(path, at))
        name = self._named(f"a name after {keyword}")
        if keyword == "EXTERNAL":
            if (parameters := self._parameters()) is None:
                raise self.missing("brackets after its name", f"Write `EXTERNAL {name}()`.")
            self._tree.externals.append(ExternalDeclaration(at, name, len(parameters)))
            return Aside(at)
        fix = f"Write `{keyword} {name} = ...`, or `\\{keyword}` if the line is only text."
        self.expect("=", "`=` after the name", fix)
        if keyword == "LIST":
            self._tree.lists.append(self._list(at, name))
        else:
            value = self.required("a starting value")
            self._tree.globals.append(Global(at, name, value, is_constant=keyword == "CONST"))
            if self.sees(","):
                raise self.missing("one value", "For several items, write LIST, or use brackets.")
        return Aside(at)

    def _list(self, at: Source, name: str) -> ListDeclaration:
        declared, value = ListDeclaration(at, name, {}, []), 0
        while not declared.items or self.match(_NEXT_ITEM):
            self.blank()
            self.here()
            start, is_open = self.position, self.take("(")
            self.spaces()
            item = self._named("the name of an item")
            if item in declared.items:
                raise Mistake(start, f'the list has "{item}" twice.', "Keep one of the two.")
            declared.start += [item] if is_open else []
            self.spaces()
            is_open = is_open and not self.take(")")
            self.spaces()
            value = declared.items[item] = self._item_value() if self.take("=") else value + 1
            if is_open:
                self.expect(")", "`)` after the item", "Close the bracket.")
        return declared

    def _item_value(self) -> int:
        self.spaces()
        sign = -1 if self.take("-") else 1
        self.spaces()
        start, number = self.position, self.number()
        if not isinstance(number, int) or number > LARGEST_EXACT:
            self.position = start
            raise self.missing(f"a whole number up to {LARGEST_EXACT:,}", "Write it as `item = 3`.")
        return sign * number
