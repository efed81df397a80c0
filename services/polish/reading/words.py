"""Braces in a text: `{gold}`, `{CONDITION: these words}` and `{CONDITION: these | those}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fablewire.polish.codes import Code
from fablewire.polish.reading.expressions import DEEPEST, Mistake, Vocabulary
from fablewire.polish.reading.spacing import Either, Gap, Piece, Run, pieces_of, spaced
from fablewire.shared.plot.expressions import Slot, Words

_MARK = re.compile(r"\{\{|[{}|]")
_HEAD = re.compile(r"""((?:"[^"{}]*"|[^{}:])*+)([:}])""")
_OPENING = re.compile(r"""\{\{|\{((?:"[^"{}]*"|[^{}:])*+)""")
_LITERAL = "For a brace that is part of the text, write it twice."


class _Branch(NamedTuple):
    lead: str
    pieces: list[Piece]
    trail: str

    def edged(self, *, means_lead: bool, means_trail: bool) -> list[Piece]:
        if not self.pieces:
            return []
        return [*_edge(self.lead, means_lead), *self.pieces, *_edge(self.trail, means_trail)]


def read_words(text: str, known: Vocabulary) -> Words:
    # A quotation mark after a space opens a quotation, and so does one at the start.
    return spaced(_read(f" {text}", 0, 0, known)[0])


def heads_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each of its values and conditions stands, even if its brace is never closed."""
    return (found.span(1) for found in _OPENING.finditer(text) if found[1])


def sides_in(text: str) -> Iterator[tuple[tuple[tuple[str, bool], ...], int, int]]:
    """Where the words of each side of a condition stand, after what must hold for them to be read:
    the conditions round them, from the outermost in."""
    given, starts, at = list[tuple[str, bool]](), list[int](), 0
    while mark := _MARK.search(text, at):
        at = mark.end()
        if mark[0] == "{" and (head := _HEAD.match(text, at)):
            at = head.end()
            if head[2] == ":":
                given.append((head[1], True))
                starts.append(at)
        elif given and mark[0] != "{{":
            yield tuple(given), starts.pop(), mark.start()
            condition, _ = given.pop()
            if mark[0] == "|":
                given.append((condition, False))
                starts.append(at)


def _read(text: str, at: int, depth: int, known: Vocabulary) -> tuple[list[Piece], int]:
    """Up to the end of the text, or of a branch. Also gives the place just past that end."""
    if depth > DEEPEST:
        raise Mistake(
            Code.LIMIT, f"its braces are nested more than {DEEPEST} deep", "Flatten them."
        )
    pieces: list[Piece] = []
    plain: list[str] = []

    def add_plain(*, before_slot: bool = False) -> None:
        is_first = depth > 0 and not pieces
        pieces.extend(pieces_of("".join(plain), starts_branch=is_first, before_slot=before_slot))
        plain.clear()

    while mark := _MARK.search(text, at):
        plain.append(text[at : mark.start()])
        at = mark.end()
        if mark[0] == "{":
            add_plain(before_slot=True)
            try:
                slot, at = _slot(text, at, depth, known)
            except Mistake as mistake:
                head = _HEAD.match(text, at)
                raise _placed(mistake, mark.start(), head.end() if head else at) from None
            pieces.append(slot)
        elif depth and mark[0] != "{{":
            add_plain()
            return pieces, at
        elif mark[0] == "}" and not text.startswith("}", at):
            raise _placed(Mistake(Code.EXPRESSION, "a } closes nothing", _LITERAL), *mark.span())
        else:
            plain.append(mark[0][0])
            at += mark[0] == "}"
    if depth:
        raise Mistake(Code.EXPRESSION, "a { is never closed", f"Close it. {_LITERAL}")
    plain.append(text[at:])
    add_plain()
    return pieces, len(text)


def _placed(mistake: Mistake, start: int, end: int) -> Mistake:
    """At the innermost braces. The text that is read has a space before the author's."""
    mistake.at = mistake.at or (start - 1, end - 1)
    return mistake


def _slot(text: str, at: int, depth: int, known: Vocabulary) -> tuple[Piece, int]:
    head = _HEAD.match(text, at)
    if head is None:
        raise Mistake(Code.EXPRESSION, "a { is never closed", f"Close it. {_LITERAL}")
    try:
        value = known.value(head[1]) if head[2] == "}" else known.condition(head[1])
    except Mistake as mistake:
        raise Mistake(mistake.code, f"at `{{{head[0][:60]}`, {mistake}", mistake.fix) from None
    if head[2] == "}":
        return Run(Slot(value=value)), head.end()
    these, at = _branch(text, head.end(), depth + 1, known)
    those = None
    if text[at - 1] == "|":
        those, at = _branch(text, at, depth + 1, known)
    if text[at - 1] == "|":
        fix = "Nest them, as in `{a: these | {b: those | others}}`."
        raise Mistake(Code.EXPRESSION, "a condition has more than two alternatives", fix)
    return Either(value, *_sides(these, those, is_airy=head[1][0].isspace())), at


def _branch(text: str, at: int, depth: int, known: Vocabulary) -> tuple[_Branch, int]:
    pieces, at = _read(text, at, depth, known)
    if all(isinstance(each, Gap) for each in pieces):
        return _Branch(" " if pieces else "", [], ""), at
    lead, trail = (x.text if isinstance(x, Gap) else "" for x in (pieces[0], pieces[-1]))
    return _Branch(lead, pieces[bool(lead) : len(pieces) - bool(trail)], trail), at


def _sides(
    these: _Branch, those: _Branch | None, *, is_airy: bool
) -> tuple[list[Piece], list[Piece]]:
    """A space after the colon or beside the bar is how a slot is written, so `coin{n > 1: s}` is
    one word. One before the closing brace is meant, unless the opening brace has one too."""
    means_end = not is_airy and "\n" not in these.lead
    if those is None:
        return these.edged(means_lead=False, means_trail=means_end), []
    both_end_apart = means_end and bool(those.trail if those.pieces else not those.lead)
    return (
        these.edged(means_lead=False, means_trail=both_end_apart),
        those.edged(means_lead=not (these.lead or these.trail), means_trail=means_end),
    )


def _edge(spaces: str, is_meant: bool) -> list[Piece]:
    """Two spaces are always meant. So is a blank line, but not a line's indentation."""
    if not spaces:
        return []
    if "\n" in spaces:
        return [Gap("\n" * spaces.count("\n"), "inner" if is_meant else "padding")]
    is_inner = is_meant or len(spaces) > 1
    return [Gap(spaces.strip(" ")[:1] or " ", "inner" if is_inner else "padding")]
