"""Finding on disk the files that a story names, for the command and the client to send.

This only has to find too many rather than too few: polish reads them properly, and reports at its
line any that is missing. Nothing outside the story's folder is read, by a path or by a link.
"""

import json
import posixpath
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final

from fablewire.shared.api.sources import MOST_FILES, Sources, inside, is_ink, is_story_file
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.text.ink_source import includes

_VALUE: Final = r"""(?:^ *+|[{,]\s*+)["']?%s["']? *+:(\s*+\[[^\]]*+|.*(?:\n(?:[ \t#-].*)?)*+)"""
_PATH: Final = re.compile(r""""([^"\n]++)"|'([^'\n]++)'|#.*|-[ \t]|([^\s,\[\]][^\n,\[\]}#]*+)""")


def gathered(
    path: Path,
    story: bytes | None = None,
    unsaved: Mapping[Path, bytes] | None = None,
    on_named: Callable[[str], None] = lambda _: None,
) -> Sources:
    """A story's files, without its translations. Reading stops just past polish's limits.

    `unsaved` stands in for the disk, by resolved path. `on_named` is given the path of each
    file that is looked for, whether or not it is there.
    """
    unsaved = unsaved or {}
    story = _read(path, STORY_BYTES + 1) if story is None else story
    name, root = unicodedata.normalize("NFC", path.name), path.parent
    files, room = dict[str, bytes](), STORY_BYTES + 1 - len(story)
    own = "" if is_ink(name) else None
    pending, seen = _named(story, own), {(name, own)}
    for key, folder in pending:
        if (key, folder) in seen or room <= 0 or len(files) > MOST_FILES:
            continue
        seen.add((key, folder))
        on_named(key)
        if key not in files and key != name and (found := found_in(root, key, unsaved)):
            files[key] = unsaved[found] if found in unsaved else _read(found, room)
            room -= len(files[key])
        pending += _named(files.get(key, b""), folder, key)
    return Sources.of(story, name, files)


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most)


def _text(content: bytes) -> str:
    text = content.decode(json.detect_encoding(content), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _named(content: bytes, folder: str | None, path: str = "") -> list[tuple[str, str | None]]:
    """Each with the `folder` that its own INCLUDEs are from. A story file has none."""
    text, own = _text(content), posixpath.dirname(path)
    if folder is not None:
        return [(key, folder) for key in _keys(includes(text), folder)]
    scripts = _keys(filter(is_ink, _paths("script", text)), own)
    others = _keys(filter(is_story_file, _paths("include", text)), own)
    return [*((key, posixpath.dirname(key)) for key in scripts), *((key, None) for key in others)]


def _paths(key: str, text: str) -> Iterator[str]:
    values = re.findall(_VALUE % key, text, re.MULTILINE | re.I) if key in text.lower() else ()
    return ("".join(found).strip() for value in values for found in _PATH.findall(value))


def _keys(paths: Iterable[str], folder: str) -> list[str]:
    return [key for path in dict.fromkeys(paths) if (key := inside(path, folder))]


def found_in(root: Path, key: str, unsaved: Container[Path] = ()) -> Path | None:
    """A Mac may have saved its name with the accents apart."""
    for spelt in (key, unicodedata.normalize("NFD", key)):
        with suppress(OSError, RuntimeError, ValueError):
            path = (root / spelt).resolve()
            if path.is_relative_to(root.resolve()) and (path in unsaved or path.is_file()):
                return path
    return None
