"""A story's files, to one index."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from fablewire.polish.codes import Fatal
from fablewire.polish.editing.documents import Document
from fablewire.polish.editing.index import Index
from fablewire.polish.editing.script import add_script
from fablewire.polish.editing.story_file import StoryFiles
from fablewire.polish.editing.tests_file import add_tests
from fablewire.polish.reading import reads_as_ink
from fablewire.shared.api.sources import is_ink, is_story_file


def indexed(files: Mapping[str, str], main: str) -> Index:
    """A file that nothing names is read too, since its author may be about to name it."""
    index = Index({path: Document(path, text) for path, text in files.items()}, main)
    story_files, is_plain = StoryFiles(index), is_script(index.documents[main], main)
    tests = [path for path in files if holds_tests(path) and path != main]
    if is_plain:
        index.scripts.append(main)
    else:
        for path in (main, *filter(is_story_file, files)):
            if path not in tests:
                story_files.declare(path)
    if mains := [*index.scripts, *filter(is_ink, files)]:
        add_script(index, list(dict.fromkeys(mains)), has_story_file=not is_plain)
    story_files.add_mentions()
    for path in tests:
        add_tests(index, path)
    return index


def is_script(document: Document, main: str) -> bool:
    with suppress(Fatal):
        return is_ink(document.path) or (document.path == main and reads_as_ink(document.text))
    return False


def holds_tests(path: str) -> bool:
    return is_story_file(path) and PurePosixPath(path).stem.endswith(".test")
