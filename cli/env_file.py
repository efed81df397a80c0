"""Finding what in `.env` would lose a setting, or change it, as the file is read."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from dotenv.parser import parse_stream

# Other programs keep their lines in the same file, each in its own dialect.
_OURS: Final = re.compile(
    r"^[^#=\n]*?\b(FABLEWIRE_\w+|OPENAI_API_KEY|OPENAI_BASE_URL)\b", re.IGNORECASE | re.MULTILINE
)
_CURLY_QUOTES: Final = tuple("\u2018\u2019\u201c\u201d\u201e")
_AS_UTF8: Final = "this is not UTF-8 text. Save the file as UTF-8."


def faults_in(path: Path) -> Iterator[str]:
    """No fault quotes a value, since it may be a secret."""
    try:
        # A pipe can be read only once, and that is left for the settings.
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except OSError as error:
        yield f"Cannot read {path}: {error.strerror}."
        return
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        yield f"{path}:{line}: {_AS_UTF8}"
        return
    if "\0" in text:
        yield f"{path}: {_AS_UTF8}"
        return
    for key, value, (typed, first_line), unparsed in parse_stream(io.StringIO(text)):
        if not (ours := _OURS.search(typed) if unparsed else _OURS.match(key or "")):
            continue
        name = ours[1]
        line = first_line + typed.count("\n", 0, typed.index(name))
        if unparsed or key != name:
            yield f"{path}:{line}: write this as {name}=VALUE, and close any quotes."
        elif value and value.startswith(_CURLY_QUOTES):
            yield f"{path}:{line}: {name} is in curly quotes. Use straight ones, or none."
