"""What an editor asks of a story that is being typed. The studio and `fablewire lsp` both ask here.

`index` holds every name in a story's files, with the thing that it stands for. `script`,
`story_file` and `tests_file` fill it from the trees of the compiler's own parsers, passing over
what those cannot read, and `story` joins them. The outline, `renaming` and `completion` are then
read off the index. `marking` gives diagnostics their columns. Nothing here does any I/O.
"""

from collections.abc import Iterable

from fablewire.polish.editing.completion import completions
from fablewire.polish.editing.index import Index, Part
from fablewire.polish.editing.renaming import renamed
from fablewire.polish.editing.story import indexed
from fablewire.shared.api.drafts import Assistance, AssistRequest, Named, OutlineItem, TextEdit
from fablewire.shared.errors import Refusal


def answer(request: AssistRequest, nearby: Iterable[str] = ()) -> Assistance:
    """`nearby` are the paths of more files that the story could name."""
    main = request.main or next(iter(request.files))
    file = request.file or main
    for path in {main, file} - request.files.keys():
        raise Refusal(422, "invalid_request", f'There is no "{path[:100]}" among the files.')
    if request.ask == "completion":
        return completions(request.files, main, file, request.line, request.column, nearby)
    index = indexed(request.files, main)
    if request.ask == "outline":
        return Assistance(symbols=_outline(index, index.parts[file]))
    mention = index.mention_at(file, index.documents[file].cursor(request.line, request.column))
    if mention is None:
        if request.ask == "rename":
            raise Refusal(422, "cannot_rename", "There is no name here that the story declares.")
        return Assistance()
    symbol = mention.symbol
    subject = Named(name=symbol.name, kind=symbol.kind, span=index.span(mention.place))
    if request.ask == "rename":
        places = renamed(index, symbol, request.name)
        edits = (TextEdit(span=index.span(place), text=text) for place, text in places)
        return Assistance(subject=subject, edits=tuple(edits))
    found = symbol.declared if request.ask == "definition" else index.places_of(symbol)
    return Assistance(subject=subject, spans=tuple(map(index.span, found)))


def _outline(index: Index, parts: Iterable[Part]) -> tuple[OutlineItem, ...]:
    return tuple(
        OutlineItem(
            name=part.title,
            kind=part.kind,
            span=index.span(part.name),
            extent=index.span(part.extent),
            children=_outline(index, part.children),
        )
        for part in sorted(parts, key=lambda part: part.name)
    )
