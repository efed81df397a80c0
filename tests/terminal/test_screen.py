import io
import os
from contextlib import redirect_stdout
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from fablewire.cli.terminal.screen import Screen


def shown(*pieces):
    with redirect_stdout(io.StringIO()) as out, mock.patch.dict(os.environ, COLUMNS="21"):
        screen = Screen()
        for piece in pieces:
            screen.write(piece)
        screen.gap()
    return out.getvalue()


def test_a_word_cut_between_pieces_is_wrapped_whole():
    assert shown("The ferry waits at the wa", "ter's edge.") == (
        "The ferry waits at\nthe water's edge.\n\n"
    )


def test_text_cannot_drive_the_terminal():
    assert shown("a\x1b", "[2Jb\a\r\x9b") == "a[2Jb\n\n"


@given(st.lists(st.text("ab李 \n", max_size=40), max_size=8))
def test_lines_fit_and_lose_nothing(pieces):
    text = shown(*pieces)
    assert all(cell_len(line) <= 20 for line in text.splitlines())
    assert "".join(text.split()) == "".join("".join(pieces).split())
