from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fablewire.narrator.prompt.thread import action_line
from fablewire.narrator.reply.clickables import MarkedPhrase, find_clickables
from fablewire.narrator.reply.parser import ScriptParser, as_script
from fablewire.narrator.reply.take import merged, text_of
from tests.narrator.scenes import context, typed, world

WORLD = world()


def parse(*pieces):
    parser = ScriptParser(WORLD, WORLD.entities)
    chunks = [chunk for piece in pieces for chunk in parser.feed(piece)]
    return merged([*chunks, *parser.finish()]), parser.marks


def lines(reply):
    return [(chunk.speaker, chunk.text) for chunk in parse(reply)[0]]


def prose(reply):
    return text_of(parse(reply)[0])


@pytest.mark.parametrize(
    ("state", "cast", "before", "speaks"),
    [
        ({}, (), "Rain.", True),
        ({"alive": False}, (), "Ilse lies still.", False),
        ({"alive": False}, ["ilse"], "Rain.", True),
        ({"location_id": "mill"}, (), "Rain.", False),
        ({"location_id": "mill"}, (), "Ilse comes down the path.", True),
        ({"location_id": "mill"}, (), "You walk to the mill.", True),
    ],
)
def test_the_dead_and_the_absent_do_not_speak(state, cast, before, speaks):
    parser = ScriptParser(world(ilse=state), cast)
    told = text_of([*parser.feed(f"{before}\nIlse: “Pay.”\nWind."), *parser.finish()])
    assert told.split() == f"{before} {'“Pay.”' * speaks} Wind.".split()


def test_what_is_quoted_after_a_label_is_the_speakers():
    assert lines('Fog.\n\nIlse: "Three coins," she says. "Each."\nBram: Too much.') == [
        ("narrator", "Fog.\n\n"),
        ("ilse", '"Three coins," '),
        ("narrator", "she says. "),
        ("ilse", '"Each."\n'),
        ("bram", "Too much."),
    ]


@pytest.mark.parametrize(
    ("label", "speaker"),
    [
        ("Ilse Varn:", "ilse"),
        ("**ILSE:**", "ilse"),
        ("**Varn**:", "ilse"),
        ("Ferrywoman (softly):", "ilse"),
        ("The ferrywoman:", "ilse"),
        ("Ilse :", "ilse"),
        ("Ilse:\n", "ilse"),
        ("李梅：", "li"),
        ("Narrator:", "narrator"),
    ],
)
def test_a_speaker_may_be_named_in_many_ways(label, speaker):
    assert lines(f"{label} “Pay.”") == [(speaker, "“Pay.”")]


@pytest.mark.parametrize(
    "line",
    [
        'Wren: "I surrender."',
        '**Wren:** "I surrender."',
        "WREN (kneeling): I surrender.",
        'Wren:\n"I surrender."',
        "You: I surrender. Bram: Good.",
        "Player: I surrender.",
        "<action>I surrender.</action>",
        action_line(typed("I surrender.", to="ilse", private=True), WORLD, ""),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n", " "])
def test_a_line_spoken_for_the_player_is_dropped(line, gap):
    assert prose(f"Ilse waits.{gap}{line}") == "Ilse waits."
    assert prose(f"Ilse waits.\n\n{line}\n\nRain falls.") == "Ilse waits.\n\nRain falls."


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("**Fog** lies *low* on the _grey_ `river`.", "Fog lies low on the grey river."),
        ("## Scene 3\n\nFog.\n\n---\n\nRain.", "Fog.\n\nRain."),
        ("```text\nFog.\n```", "Fog."),
        ("<p>Fog <b>lies</b>.</p><p>Rain.<|im_end|>", "Fog lies.\n\nRain."),
        ("Fog.<THINK>They must not know.</think> Rain.", "Fog. Rain."),
        ("Fog.<script>alert(1)</script>", "Fog."),
        ("  Fog. \r\n\r\n\r\n Rain.\x00\x1b  ", "Fog.\n\nRain."),
        ("A [[rope|Pull it.\nRain.", "A rope\nRain."),
        ("A [[rope", "A rope"),
    ],
)
def test_markup_never_reaches_the_player(reply, shown):
    assert prose(reply) == shown


@pytest.mark.parametrize(
    "reply",
    [
        "Wren shrugs. You wait. Ilse, who knows, says nothing.",
        "Wren (who knows better) waits.",
        'Guard: "Halt."',
        "It reads: 3 < 4 > 2 [sic], signed mill_keeper | clerk #4.",
        '"Listen. Wren: that is a bird\'s name."',
        "- Bonjour, dit-elle.",
        "Ilse",
    ],
)
def test_plain_prose_is_left_alone(reply):
    assert lines(reply) == [("narrator", reply)]


def test_marks_leave_their_phrase_in_the_prose():
    chunks, marks = parse("A [[frayed *rope*|Who cut this?]] and a [[bell]].")
    assert text_of(chunks) == "A frayed rope and a bell."
    assert marks == [MarkedPhrase("frayed rope", "Who cut this?"), MarkedPhrase("bell")]


@pytest.mark.parametrize("word", ["Mist", "Then", "Fog", "[[Mist"])
def test_a_first_word_that_can_be_no_label_is_not_held_back(word):
    assert text_of(ScriptParser(WORLD, ()).feed(word)) == word.strip("[")


def test_a_run_of_names_is_not_held_back_for_good():
    assert text_of(ScriptParser(WORLD, ()).feed("Bram Ilse " * 20)).startswith("Bram Ilse Bram")


def test_prose_is_written_back_in_the_form_that_was_asked_for():
    script = 'Fog.\n\nIlse Varn: "Three," she says. "Each."\nBram: No.\nIlse Varn: Yes.'
    assert as_script(parse(script)[0], WORLD.entities) == script


FRAGMENTS = [
    *("Ilse", "Wren", "Varn", "You", "李梅", "key", "brass key", "Dock", "the", "fog", "think"),
    *(":", ": ", " ", "\n", "\n\n", ". ", '"', "“", "”", "(", ")", "[[", "]]", "[", "]", "|"),
    *("*", "_", "`", "```", "#", "> ", "---", "<", ">", "</", "<think>", "</think>", "<br>"),
]
replies = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)


@settings(max_examples=400)
@given(replies, st.lists(st.integers(0, 120)))
def test_the_result_is_the_same_however_the_reply_is_split(reply, cuts):
    pieces = [reply[a:b] for a, b in pairwise([0, *sorted(cuts), None])]
    assert parse(*pieces) == parse(*reply) == parse(reply)


@settings(max_examples=300)
@given(replies)
def test_every_clickable_occurs_in_the_text(reply):
    chunks, marks = parse(f"{reply}\nWren: [[a ghost|Boo]]\n[[Ilse]] and the brass key.")
    text = text_of(chunks)
    clickables = find_clickables(text, marks, context("look"))
    assert len({each.id for each in clickables}) == len(clickables) <= 6
    assert all(each.text and each.text in text and each.speaks for each in clickables)
    assert text == text.strip()


def test_known_entities_fill_the_places_that_marks_leave():
    chunks, marks = parse(
        "Wren sees [[Ilse|Ask her price.]], Ilse's pole, a [[rope]], Bram, 李梅, "
        "the brass key, the iron key and the Mill."
    )
    clickables = find_clickables(text_of(chunks), marks, context("look"))
    assert [(each.text, each.entity_id, each.speaks) for each in clickables] == [
        ("Ilse", "ilse", "Ask her price."),
        ("rope", None, "Look at rope."),
        ("pole", "pole", "Look at the pole."),
        ("Bram", "bram", "Look at Bram."),
        ("李梅", "li", "Look at 李梅."),
        ("brass key", "brass", "Look at the brass key."),
    ]


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("Ilse's hands are cold.", [("Ilse", "ilse")]),
        ("The letter is damp.", [("letter", "letter")]),
        ("You coin a phrase, to the last letter.", []),
        ("They will sack you. Sack the town, and take the sack.", []),
        ("She speaks of a flour sack at the Mill.", [("flour sack", "sack"), ("Mill", "mill")]),
        ("A [[sack]] floats by.", [("sack", None)]),
    ],
)
def test_a_common_word_is_linked_only_as_a_noun_and_to_what_is_at_hand(reply, found):
    chunks, marks = parse(reply)
    clickables = find_clickables(text_of(chunks), marks, context("look"))
    assert [(each.text, each.entity_id) for each in clickables] == found
