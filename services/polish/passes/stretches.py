"""Cutting a long run of beats into pieces that an edit far away does not move."""

from collections.abc import Sequence

from fablewire.polish.story import digest


def cut(ids: Sequence[str], most: int) -> list[Sequence[str]]:
    """Pieces of at most `most`, in order.

    Counting from the start would shift every piece after an inserted beat, and with it their ids
    and their cached replies. Here the ids themselves say where the cuts fall.
    """
    if len(ids) <= most:
        return [ids]
    marks = [digest(key) for key in ids]
    margin = max(1, most // 4)
    pieces, pending = [], [(0, len(ids))]
    while pending:
        start, end = pending.pop()
        if end - start <= most:
            pieces.append(ids[start:end])
        else:
            at = min(range(start + margin, end - margin + 1), key=marks.__getitem__)
            pending += [(at, end), (start, at)]
    return pieces
