"""`fablewire strings`."""

import json
from importlib.resources import files

import polib
import pytest

from fablewire.shared.language.pages import english_words
from tests.translation.translator import INN, run, translated_in

STORY = INN.read_bytes()


def entries(file):
    return {each.msgid: each for each in polib.pofile(str(file))}


def test_no_two_of_the_players_words_share_a_key():
    """JSON would keep the later one, and say nothing."""
    lists = (each for each in files("fablewire.shared").iterdir() if "_words.json" in each.name)
    pairs = [x for each in lists for x in json.loads(each.read_bytes(), object_pairs_hook=list)]
    assert sorted(pairs) == sorted(english_words().items())


def test_each_line_has_its_kind_and_its_place(tmp_path):
    said = run("strings", INN, "-o", tmp_path / "out.po").stderr
    assert "0 translated" in said
    assert "inn.LANGUAGE.po" in said
    found = entries(tmp_path / "out.po")
    assert polib.pofile(str(tmp_path / "out.po")).metadata["Language"] == ""
    assert (
        found["The innkeeper looks up."].comment
        == "Told in the beat door, with the innkeeper.\nid: door"
    )
    assert found["Take a bed"].comment == "An answer to: Where do you sleep?\nid: path::bed"
    assert "Keep what is in braces" in found["Drink ({gold} left)"].comment
    kinds = [found[text].msgctxt for text in ("Take a bed", "brass key", "Continue", "Retry")]
    assert kinds == ["label", "name", "engine", "page.tools.retry"]


def test_merging_keeps_the_work_and_offers_it_for_a_reworded_line(tmp_path):
    story, file = translated_in(tmp_path, "fr"), tmp_path / "inn.fr.po"
    before = file.read_text().replace(
        'msgctxt "prose"\nmsgid "It b', '# Piquant ?\nmsgctxt "prose"\nmsgid "It b'
    )
    file.write_text(before)
    story.write_text(
        STORY.decode()
        .replace("The sheets are cold.", "The sheets are very cold.")
        .replace("A horse snores.", "Mice run over you.")
        .replace("id: stable", "id: loft")
        .replace("upstairs, stable", "upstairs, loft")
    )
    assert "1 fuzzy, 2 obsolete" in run("strings", story, "--language", "fr").stderr
    found = entries(file)
    assert (found["It burns."].msgstr, found["It burns."].tcomment) == ("Ça brûle.", "Piquant ?")
    reworded = found["The sheets are very cold."]
    assert (reworded.msgstr, reworded.fuzzy) == ("Les draps sont froids.", True)
    assert (found["Mice run over you."].msgstr, found["A horse snores."].obsolete) == ("", True)
    checked = run("check", story).stderr
    assert f"{file}:" in checked
    assert "lacks 2 of the story's" in checked
    assert "1 marked as fuzzy" in checked

    once = file.read_bytes()
    run("strings", story, "-o", file)
    assert file.read_bytes() == once
    story.write_bytes(STORY)
    run("strings", story, "-o", file)
    assert entries(file)["A horse snores."].msgstr == "Un cheval ronfle."
    assert json.loads(run("check", story, "--json").stdout)["diagnostics"] == []


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b'msgid "a"\nmsgstr "b\n', [], "fr.po:2: error FW601"),
        (b"", ["--language", "de"], "is for fr, not de"),
        (b"", ["--language", "French"], "not a language tag"),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_as_it_was(tmp_path, content, options, cause):
    (file := tmp_path / "fr.po").write_bytes(content)
    assert cause in run("strings", INN, "-o", file, *options, exits=1).stderr
    assert file.read_bytes() == content
