"""Stories in which ‸ is the cursor, and «these» are the places that an answer should give."""

import re

from fablewire.polish.editing import answer
from fablewire.shared.api.drafts import AssistRequest

LINE_END = re.compile(r"\r\n|\r|\n")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def bare(files):
    return {path: re.sub("[‸«»]", "", text) for path, text in files.items()}


def request(files, ask, **more):
    path = next(path for path, text in files.items() if "‸" in text)
    rows = LINE_END.split(re.sub("[«»]", "", files[path]).partition("‸")[0])
    place = {"file": path, "line": len(rows), "column": units(rows[-1]) + 1}
    return AssistRequest(ask=ask, files=bare(files), **place, **more)


def asked(files, ask, **more):
    return answer(request(files, ask, **more))


def offset(text, line, column):
    start = [0, *(end.end() for end in LINE_END.finditer(text))][line - 1]
    return start + len(text[start:].encode("utf-16-le")[: 2 * (column - 1)].decode("utf-16-le"))


def changed(files, spans, change):
    """Each span's text is given to `change`, and replaced by what comes of it."""
    files = bare(files)
    for span in sorted(spans, key=lambda each: (each.line, each.column), reverse=True):
        text = files[span.file]
        start = offset(text, span.line, span.column)
        end = offset(text, span.end_line, span.end_column)
        files[span.file] = text[:start] + change(text[start:end]) + text[end:]
    return files


def quoted(files, spans):
    return changed(files, spans, "«{}»".format)


def expected(files):
    return {path: text.replace("‸", "") for path, text in files.items()}
