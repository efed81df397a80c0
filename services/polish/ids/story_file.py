"""Where a story file's `id` keys go, and what they say.

A part is given the id that it has, so saves, statistics and translations hold. But players are
given written ids, so one that was made from words which they may never read is replaced by the
opaque one that they know already.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import Final

from fablewire.polish.codes import Line
from fablewire.polish.decoding import decode
from fablewire.polish.ids.editing import Insertion, Placed, Unplaced
from fablewire.polish.story import Story, StoryBeat
from fablewire.shared.api.sources import Sources
from fablewire.shared.plot.playbook import Beat
from fablewire.shared.plot.spoilers import opaque

_LONE: Final = {
    "beat": "summary",
    "hub": "summary",
    "option": "choice",
    "path": "choice",
    "injection": "text",
}
"""By kind, the key that a bare text stands for."""
_DASHES: Final = re.compile(r"[ \t\xa0]*+(?:-[ \t\xa0]++)*+")
_QUOTED: Final = r'"(?:[^"\\]|\\.)*+"' + r"|'(?:[^']|'')*+'"
_KEY: Final = re.compile(r"""(?:[\w$-]++|"[\w-]++"|'[\w-]++'|<<) *+:""")
_ITEM: Final = re.compile(rf"(?:{_QUOTED}|[^,\[\]{{}}#]*?)(?= *+(?:[,\]]|$))")
_PLAIN: Final = re.compile(r"(?!(?:yes|no|true|false|on|off|null)$)[^\W\d][\w~-]*+")
_MENTIONED: Final = re.compile(r"[\w~-]++")


def story_file_ids(sources: Sources, story: Story, tests: str) -> Iterator[Placed | Unplaced]:
    made = {
        part: at
        for part, at in story.places.items()
        if part[0] in _LONE and part in story.made_parts and isinstance(at, Line)
    }
    text = cache(lambda path: decode(sources.files[path] if path else sources.story or b""))
    rows = cache(lambda path: text(path).split("\n"))
    named = {
        x for path in {at.file for at in made.values()} for x in _MENTIONED.findall(text(path))
    }
    telling = _telling(story) - named - set(_MENTIONED.findall(tests))
    sharing = Counter((at.file, int(at), at.column) for at in made.values())
    for (kind, key), at in made.items():
        written = opaque(key) if key in telling else key
        is_alone = sharing[at.file, int(at), at.column] == 1
        if is_alone and (added := _insertions(rows(at.file), at, written, _LONE[kind])):
            yield at.file, added
        else:
            yield Unplaced(at.file, int(at), "it has an anchor, or a layout with no room for a key")


def _telling(story: Story) -> set[str]:
    """The ids that hold words which a player may not have read when they are given the id."""
    frame = story.frame
    stops: list[StoryBeat | Beat] = [*story.beats.values(), *frame.hubs]
    dealt = {card.id for deck in frame.decks if deck.hand for card in deck.cards}
    unread = {x.id for x in stops if x.text not in (None, x.summary) or x.summary in frame.words}
    owners = (unread | dealt) & story.made_ids
    others = [
        *((x.id, x.label or x.text or x.summary) for x in frame.options),
        *((path.id, path.label) for each in frame.dilemmas for path in each.paths),
        *((each.id, each.text) for each in frame.schedule),
    ]
    within = {each.id for each in frame.options if (each.beat or each.hub) in owners}
    return owners | within | {key for key, words in others if words in frame.words}


def _insertions(rows: Sequence[str], at: Line, key: str, lone: str) -> list[Insertion]:
    number, row = at - 1, rows[at - 1]
    dashes = next(iter(_DASHES.findall(row)))
    column = at.column - 1
    before, rest = row[:column], row[column:]
    indent, is_block = before.replace("-", " "), before == dashes
    quoted = json.dumps(key, ensure_ascii=False)
    pair = f"id: {key if _PLAIN.fullmatch(key) else quoted}"
    if rest.startswith("{"):
        return [_in_braces(rows, number, column + 1, pair, f'"id": {quoted}')]
    if rest.startswith(("&", "*", "!")):
        return []
    if _KEY.match(rest):
        return [Insertion(number, column, f"{pair}\n{indent}")] * is_block
    if is_block and "-" in dashes:
        if ": " in rest and not rest.startswith(("'", '"')):
            return _sentence(number, column, row, f"{pair}\n{indent}{lone}: ")
        depth = before.rindex("-") + 1
        own = takewhile(lambda n: not rows[n][:depth].strip(), range(number + 1, len(rows)))
        deeper = [Insertion(n, 0, "  ") for n in own if rows[n].strip()]
        return [Insertion(number, column, f"{pair}\n{indent}{lone}: "), *deeper]
    if (item := _ITEM.match(rest)) and item[0] and (not is_block or rest[0] == '"'):
        opening = f'{{"id": {quoted}, "{lone}": ' if rest[0] == '"' else f"{{{pair}, {lone}: "
        return [Insertion(number, column, opening), Insertion(number, column + item.end(), "}")]
    return []


def _in_braces(rows: Sequence[str], number: int, column: int, pair: str, as_json: str) -> Insertion:
    """Before the first key, and spelt as that is."""
    is_own_line = not rows[number][column:].strip()
    if is_own_line:
        number, column = number + 1, 0
    row = rows[number]
    start = len(row) - len(row[column:].lstrip())
    gap = f"\n{row[:start]}" if is_own_line else " "
    return Insertion(number, start, f"{as_json if row[start:].startswith(chr(34)) else pair},{gap}")


def _sentence(number: int, column: int, row: str, keys: str) -> list[Insertion]:
    """Prose with a colon in it, which needs quotes once it follows a key."""
    text = row[column:].partition("  #")[0].rstrip()
    doubled = [Insertion(number, column + n, "'") for n, sign in enumerate(text) if sign == "'"]
    ends = Insertion(number, column, f"{keys}'"), Insertion(number, column + len(text), "'")
    return [*ends, *doubled]
