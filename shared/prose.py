"""Cutting prose into sentences."""

import re

_CLOSERS = "\"'”’»」』)\\]*_"
_BREAK = re.compile(rf"[.!?…]+[{_CLOSERS}]*(?:\s+|$)|[。！？]+[{_CLOSERS}]*\s*|\s*\n\s*\n\s*")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|St|Prof|Capt|Sgt|Lt|Col|Mt|vs)|\b[A-HJ-Z])$")


def sentence_ends(text: str) -> list[int]:
    """The offset just past each whole sentence and the space after it."""
    return [
        stop.end()
        for stop in _BREAK.finditer(text)
        if "\n" in stop.group()
        or not (
            text[stop.end() : stop.end() + 1].islower()
            or (
                stop.group().rstrip() == "."
                and _ABBREVIATION.search(text, max(0, stop.start() - 5), stop.start())
            )
        )
    ]


def sentences(text: str) -> list[str]:
    ends = [*sentence_ends(text), len(text)]
    cut = (text[start:end].strip() for start, end in zip([0, *ends], ends, strict=False))
    return [sentence for sentence in cut if sentence]
