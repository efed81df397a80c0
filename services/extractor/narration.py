"""A scene's numbered sentences, with what is said kept apart from what is told."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from fablewire.extractor.english import LIVING, SAYING, spellings
from fablewire.shared.api.turns import NARRATOR, DialogueChunk
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.prose import sentence_ends
from fablewire.shared.domain.world import World

LONGEST_SENTENCE = 1000
"""In characters. Text that runs on for longer is cut at a space."""

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![^\S\n]*\n))*")
_LABEL = re.compile(r"^[ \t*_]*([^\W\d_][^\n:：,!?\"“*_]{0,40})[*_]*[:：][*_]*(?!\d)", re.MULTILINE)
_DASHED = re.compile(r"^[ \t]*[—―][^\n]*", re.MULTILINE)
_QUOTED = re.compile(
    r"""(?<!\d)"[^"]*"?|„[^“”]*[“”]?|“[^”"]*[”"]?|«[^»]*»?|»[^«]*«|「[^」]*」?|『[^』]*』?"""
    r"""|(?<![\w.,!?])['‘](?=\w)(?:(?!\s['‘]\w).)*?(?:[.,!?…—]['’]|['’](?=[.,]))(?!\w)""",
    re.DOTALL,
)
_QUOTE_MARKS = " \"'“”‘’„«»「」『』—―*_"


@dataclass(frozen=True, slots=True)
class Speech:
    speaker_id: str | None
    words: str


@dataclass(frozen=True, slots=True)
class Sentence:
    number: int
    text: str
    told: str
    """The narration alone, with a quotation mark where each speech stood."""
    speeches: tuple[Speech, ...] = ()


@dataclass(frozen=True, slots=True)
class _Spoken:
    start: int
    end: int
    speaker_id: str | None = None
    label: int = 0
    """How much of it is the speaker's name, as in a script."""


def number_sentences(prose: Sequence[DialogueChunk], world: World) -> list[Sentence]:
    text = "".join(chunk.text for chunk in prose)
    spoken = _speeches(prose, text, world)
    ends = [each.end for each in spoken]
    found: list[Sentence] = []
    for start, end in pairwise(_cuts(text, spoken)):
        told, speeches, at = "", [], start
        for n in range(bisect_right(ends, start), len(spoken)):
            if (each := spoken[n]).start >= end:
                break
            told += text[at : max(at, each.start)] + ' " '
            at = min(each.end, end)
            said = _tidy(text[max(start, each.start + each.label) : at]).strip(_QUOTE_MARKS)
            speeches += [Speech(each.speaker_id, said)] if said else []
        if any(map(str.isalnum, whole := _tidy(text[start:end]))):
            told = _tidy(told + text[at:end])
            found.append(Sentence(len(found) + 1, whole, told, tuple(speeches)))
    return found


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _cuts(text: str, spoken: Sequence[_Spoken]) -> list[int]:
    cuts = {0, len(text), *sentence_ends(text)}
    cuts.update(edge for each in spoken if each.label for edge in (each.start, each.end))
    cuts.update(item.start() for item in re.finditer(r"\n[ \t]*(?:[-*•#]+|\d+[.)]) ", text))
    for paragraph in _PARAGRAPH.finditer(text):
        # With no full stop anywhere, the lines are a list and not one wrapped sentence.
        if not re.search(r"[.!?。]", paragraph.group()):
            lines = re.finditer(r"\n(?=[A-Z])", paragraph.group())
            cuts.update(paragraph.start() + line.end() for line in lines)
    for start, end in pairwise(sorted(cuts)):
        while end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            start = text.rfind(" ", start + 1, limit) + 1 or limit
            cuts.add(start)
    return sorted(cuts)


def _speeches(prose: Sequence[DialogueChunk], text: str, world: World) -> list[_Spoken]:
    """Every stretch of speech, in order, with no two overlapping."""
    cast = Names(world, ["character"])
    spoken: list[_Spoken] = []
    at = 0
    for chunk in prose:
        if chunk.speaker != NARRATOR:
            spoken.append(_Spoken(at, at + len(chunk.text), cast.resolve(chunk.speaker)))
        at += len(chunk.text)
    narrated = _blanked(text, spoken)
    spoken += _script_lines(narrated, cast)
    narrated = _blanked(text, spoken)
    for paragraph in _PARAGRAPH.finditer(narrated):
        quotes = _quotations(paragraph.group(), cast, world.player_id)
        shift = paragraph.start()
        spoken += [replace(q, start=q.start + shift, end=q.end + shift) for q in quotes]
    return sorted(spoken, key=lambda each: each.start)


def _blanked(text: str, spoken: Sequence[_Spoken]) -> str:
    """The text with speech turned to blank lines, so that nothing found later runs across it."""
    letters = list(text)
    for each in spoken:
        letters[each.start : each.end] = "\n" * (each.end - each.start)
    return "".join(letters)


def _script_lines(text: str, cast: Names) -> Iterator[_Spoken]:
    """Lines such as `Ilse: Pay first.`, each with any lines that it is wrapped on to."""
    labels: list[tuple[re.Match[str], str | None, bool]] = []
    for label in _LABEL.finditer(text):
        name = re.sub(r"\(.*", "", label[1]).strip()
        is_name = len(name.split()) <= 3 and name.istitle() and not cast.mentions(name)
        if name.lower() == NARRATOR:
            labels.append((label, None, False))
        elif (speaker_id := cast.resolve(name)) or is_name or name.isupper():
            labels.append((label, speaker_id, True))
    starts = [label.start() for label, _, _ in labels]
    for (label, speaker_id, speaks), limit in zip(labels, [*starts[1:], len(text)], strict=False):
        last = re.compile(r"[.!?…。！？\"”][ \t\r]*\n|\n\s*\n").search(text, label.end(), limit)
        if speaks:
            end = last.start() + 1 if last else limit
            yield _Spoken(label.start(), end, speaker_id, len(label.group()))


def _quotations(paragraph: str, cast: Names, player_id: str) -> list[_Spoken]:
    quotes = list(_DASHED.finditer(paragraph)) or list(_QUOTED.finditer(paragraph))
    edges = [0, *(edge for quote in quotes for edge in quote.span()), len(paragraph)]
    between = [
        _tidy(paragraph[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    named = (
        {mention.entity_id for text in between for mention in cast.mentions(text)}
        if quotes
        else set()
    )

    def speaker(tag: re.Match[str] | None) -> str | None:
        who = tag and next(filter(None, tag.groups()))
        if not who:
            return None
        if who.lower() in ("you", "i"):
            return player_id
        if who.lower() in ("he", "she"):
            return min(named) if len(named) == 1 else None
        found = cast.mentions(who)
        leads = (
            found
            and who[: found[0].start].lower() in ("", "the ")
            and "'s" not in who.replace("’", "'")
        )
        return found[0].entity_id if leads else None

    leading, trailing = _tags()
    tags = []
    for quote, (before, after) in zip(quotes, pairwise(between), strict=True):
        runs_on = ", " if quote[0][-2:-1] == "," else ""
        lead, trail = leading.search(before[-200:]), trailing.match(runs_on + after)
        tags.append((lead or trail) if before.endswith((",", ":")) else (trail or lead))
    # A paragraph with one tagged speaker is all that speaker's.
    tagged = {speaker(tag) for tag in tags if tag}
    sole = tagged.pop() if len(tagged) == 1 else None
    return [
        _Spoken(*quote.span(), speaker(tag) if tag else sole)
        for quote, tag in zip(quotes, tags, strict=True)
    ]


@cache
def _tags() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """`Bram turns and says:` before a quotation, and `Bram says` or `says Bram` after one."""
    says = spellings(SAYING)
    # Any verb will do where the punctuation shows it to be a tag, unless it quotes someone else.
    other = r"(?!read|writ|wrote|think|thought|hear|remember|recall|quot)[a-z]+(?:s|ed)"
    gesture = rf"{spellings(LIVING)}(?: \w+ly)?\."
    return (
        re.compile(
            r"(?:^|[.!?] )(?:Then )?(?P<who>[^.!?]+?),? "
            rf"(?:{says}(?:[^.!?]*[:,])?|{other}[:,]|{gesture})$"
        ),
        re.compile(
            rf",? ?(?:{says} (?P<whom>[^.,;!?]{{1,40}})|(?P<who>[^.,;!?]{{1,40}}?) {says}"
            rf"|(?<=, )(?P<sayer>\w+) {other}\b)"
        ),
    )
