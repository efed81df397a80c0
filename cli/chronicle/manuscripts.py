"""A writer's files as scenes: any common encoding, plain text or Markdown."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from charset_normalizer import from_bytes
from markdown_it import MarkdownIt
from markdown_it.token import Token

from fablewire.shared.api.requests import SCENE_CHARS
from fablewire.shared.domain.prose import sentence_ends

_SUFFIXES: Final = (".txt", ".md", ".markdown", ".text")
_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT: Final = (b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"\x89PNG")
_WESTERN: Final = ("cp1252", "mac_roman")
_OTHERS: Final = ("cp1250", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp850")
_EASTERN: Final = ("gb18030", "big5", "cp932", "euc_jp", "cp949", "cp874")
_NOTES: Final = re.compile(
    r"\A(---|\+\+\+) *\n[a-z_-]+ *[:=].*?\n(?:\1|\.\.\.) *\n|<!--(?:(?!<!--).)*?-->", re.DOTALL
)
"""Front matter and comments."""
_SAVE_AS_TEXT: Final = "it is not plain text. Save it as .txt or .md."


class Unreadable(Exception):
    """The message says why, and what to do."""


def gather(paths: Sequence[Path]) -> Iterator[Path]:
    """Files as given. A folder's come in the order of their names, with 2 before 10."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        files = (each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES)
        if not (found := [each for each in files if not each.name.startswith(".")]):
            raise Unreadable(f"{path}: it holds no .txt or .md file.")
        yield from sorted(
            found, key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(12), each.name.lower())
        )


def decode(source: bytes, encoding: str | None, names: Sequence[str]) -> tuple[str, str | None]:
    """The text, and its encoding if that was a guess. `names` are words that it may hold."""
    if source.startswith(_NOT_TEXT):
        raise Unreadable(_SAVE_AS_TEXT)
    stated = encoding or _marked(source)
    guess = None
    try:
        text = source.decode(stated or "utf-8")
    except UnicodeError as error:
        if stated:
            raise Unreadable(f"it is not {stated} text: {error}.") from None
        text, guess = _guess(source, names)
    text = re.sub("\r\n?|[\x0b\x85\u2028]", "\n", text.replace("\ufeff", "").rstrip("\0\x1a"))
    # A transcript saved from a terminal keeps its colours.
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if "\0" in text:
        raise Unreadable(_SAVE_AS_TEXT)
    return unicodedata.normalize("NFC", re.sub("[\f\u2029]", "\n\n", text)), guess


def _marked(source: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if source.startswith(mark):
            return encoding
    # With no mark, UTF-16 still pads each space and full stop with a zero, always on one side.
    even, odd = (source.rstrip(b"\0")[side::2].count(0) for side in (0, 1))
    if max(even, odd) > 8 * min(even, odd) and max(even, odd) > len(source) / 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guess(source: bytes, names: Sequence[str]) -> tuple[str, str]:
    """A short text fits many encodings, so the one that spells the story's names is preferred."""
    patched = source.decode("utf-8", "surrogateescape")
    strays = re.findall("[\udc80-\udcff]", patched)
    if sum(not letter.isascii() for letter in patched) > 3 * len(strays):
        mended = re.sub(
            "[\udc80-\udcff]",
            lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"),
            patched,
        )
        return mended, "utf-8 mixed with cp1252"
    readings = {}
    for encoding in (*_WESTERN, *_OTHERS, *_EASTERN):
        with suppress(UnicodeError):
            readings[encoding] = source.decode(encoding)
    likely = [match.encoding for match in from_bytes(source, cp_isolation=list(readings))]
    if len(re.findall(rb"[\x80-\xff]{3}", source)) < len(strays) / 20:
        western = (encoding for encoding in _WESTERN if encoding in readings)
        likely[:0] = sorted(western, key=lambda each: -_typography(readings[each]))
    ranked = [encoding for encoding in (*likely, *readings) if encoding in readings]
    unusual = {name for name in names if not name.isascii()}
    best = max(ranked, key=lambda each: sum(name in readings[each] for name in unusual))
    return readings[best], best


def _typography(text: str) -> int:
    """How many quotation marks and accents stand where a writer would put them."""
    return len(re.findall(r"(?<!\w)[“‘]\w|[.,!?][”’]|\w’\w|[a-z][à-ÿ]|\w[—…]|\s[–—]\s", text))


def scenes_of(text: str) -> list[tuple[int, str]]:
    """Each scene's first line and its prose. A heading or a rule such as `* * *` starts a scene."""
    text = _NOTES.sub(lambda found: "\n" * found[0].count("\n"), text)
    scenes: list[tuple[int, str]] = []
    fresh = True
    for line, paragraph in _paragraphs(text):
        if paragraph is None:
            fresh = True
            continue
        for piece in _within_limit(paragraph):
            if fresh or len(scenes[-1][1]) + len(piece) + 2 > SCENE_CHARS:
                scenes.append((line, piece))
            else:
                scenes[-1] = scenes[-1][0], f"{scenes[-1][1]}\n\n{piece}"
            fresh = False
    return scenes


def _paragraphs(text: str) -> Iterator[tuple[int, str | None]]:
    """With None for each break between scenes."""
    # An indented paragraph is not code, and prose inside a tag is still prose.
    tokens = MarkdownIt().disable(["code", "html_block"]).parse(text)
    quoted = 0
    for opening, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else 0
        quoted += {"blockquote_open": 1, "blockquote_close": -1}.get(token.type, 0)
        if token.type == "inline" and opening:
            prose = _plain(token.children or ())
            is_heading = opening.type == "heading_open"
            # A rule right under a scene's last line would make a heading of it.
            ruled_off = opening.markup in ("-", "=") and re.search(r"[.!?。”\"]$", prose)
            if any(map(str.isalnum, prose)) and (ruled_off or not is_heading):
                yield line, f"«{prose}»" if quoted else prose
            if is_heading:
                yield line, None
        elif token.type == "hr":
            yield line, None


def _plain(tokens: Sequence[Token]) -> str:
    breaks = {"softbreak": "\n", "hardbreak": "\n"}
    return "".join(
        token.content if token.type in ("text", "code_inline") else breaks.get(token.type, "")
        for token in tokens
    ).strip()


def _within_limit(paragraph: str) -> Iterator[str]:
    while len(paragraph) > SCENE_CHARS:
        cut = max(sentence_ends(paragraph[:SCENE_CHARS]), default=SCENE_CHARS)
        yield paragraph[:cut]
        paragraph = paragraph[cut:]
    yield paragraph
