"""The files as the author sees them, unsaved buffers and all, and the stories that they make."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple

from fablewire.polish.editing.documents import text_of
from fablewire.polish.editing.story import holds_tests
from fablewire.shared.api.gathering import found_in, gathered
from fablewire.shared.api.sources import MOST_FILES, Sources, is_ink, is_story_file
from fablewire.shared.api.stories import STORY_BYTES

_FOLDERS_ABOVE: Final = 3
"""How far up a story is looked for, even past the folder that the editor has open."""
_OUR_KEY: Final = re.compile(
    r"""(?:^ {0,4}"|^'?|\{")(?:beats|dilemmas|hubs|decks|opening)["']? *:|^script *:.*\n?.*\.ink""",
    re.MULTILINE | re.IGNORECASE,
)
_TITLE: Final = re.compile(r"^title *:", re.MULTILINE)
_INCLUDE: Final = re.compile(r"^include *:", re.MULTILINE)


class Buffer(NamedTuple):
    uri: str
    text: str
    version: int


class Story(NamedTuple):
    main: Path
    sources: Sources
    paths: dict[str, Path]
    """Of its files and its tests, by the names that `sources` and its diagnostics use."""


class Workspace:
    def __init__(self) -> None:
        self.buffers: dict[Path, Buffer] = {}
        self.folders: list[Path] = []

    def uri(self, path: Path) -> str:
        return self.buffers[path].uri if path in self.buffers else path.as_uri()

    def text(self, path: Path) -> str:
        """Editors do not count the byte order mark of a file that they open."""
        if path in self.buffers:
            return self.buffers[path].text
        with suppress(OSError), path.open("rb") as file:
            return text_of(file.read(STORY_BYTES + 1))
        return ""

    def story(self, main: Path) -> Story | None:
        """None if it cannot be read."""
        unsaved = {path: each.text.encode(errors="replace") for path, each in self.buffers.items()}
        try:
            sources = gathered(main, unsaved.get(main), unsaved)
        except OSError:
            return None
        name = unicodedata.normalize("NFC", main.name)
        tests = (f"{main.stem}.test{suffix}" for suffix in (".yaml", ".yml"))
        found = {key: found_in(main.parent, key, unsaved) for key in (*sources.files, *tests)}
        paths = {name: main} | {key: path for key, path in found.items() if path}
        return Story(main, sources.but(name=name), paths)

    def stories_near(self, path: Path) -> list[Story]:
        """Those that could have it among their files, less any that is only part of another."""
        stories = list(filter(None, map(self.story, self._mains_above(path))))
        whole: list[Story] = []
        # The largest first, so that of two that include each other one is kept.
        for story in sorted(stories, key=lambda each: -len(each.sources.files)):
            if not any(story.main in each.paths.values() for each in whole):
                whole.append(story)
        return whole

    def stories_with(self, path: Path) -> list[Story]:
        return [each for each in self.stories_near(path) if path in each.paths.values()]

    def is_main(self, path: Path) -> bool:
        """Whether it could be. An editor sends every YAML file, whatever it is for."""
        if not is_story_file(path.name) or holds_tests(path.name):
            return is_ink(path.name)
        text = self.text(path)
        is_book = _TITLE.search(text) and _INCLUDE.search(text)
        return path.stem == "story" or bool(_OUR_KEY.search(text) or is_book)

    def files_below(self, folder: Path) -> Iterator[str]:
        """Lazily, and only so many: the folder may be a whole disk."""
        seen = islice(folder.rglob("*"), 20 * MOST_FILES)
        names = (path.relative_to(folder).as_posix() for path in seen)
        yield from (name for name in names if is_ink(name) or is_story_file(name))

    def _mains_above(self, path: Path) -> Iterator[Path]:
        """A story's files are all in its main file's folder, or below it."""
        for height, folder in enumerate(path.parents):
            if height > _FOLDERS_ABOVE and not any(map(folder.is_relative_to, self.folders)):
                return
            found = {each for each in self.buffers if each.parent == folder}
            with suppress(OSError):
                found.update(each.resolve() for each in folder.iterdir() if each.is_file())
            yield from filter(self.is_main, sorted(found))
