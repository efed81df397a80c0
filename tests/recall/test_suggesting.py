"""Suggesting the choice that is nearest to a typed line, with the real embedding model."""

import numpy as np
import pytest

from fablewire.memory.recall.embedding.embedder import Embedder
from fablewire.memory.recall.embedding.encoder import Encoder
from fablewire.memory.recall.suggesting import nearest
from tests.recall.tale import MODEL
from tests.support.game import prose
from tests.support.rounds import rounds
from tests.support.scoring.typed import Score, read_cases

GATE = ["Bribe the guard", "Climb the wall (2 stamina)", "Ask about the siege", "Don't answer"]


@pytest.fixture(scope="module")
async def embedder(model_files):
    embedder = Embedder(MODEL)
    await embedder.load()
    yield embedder
    await embedder.close()


async def scored(embedder, cases):
    score = Score()
    for case in cases:
        score.add(case, None, await nearest(embedder, case.typed, case.offered))
    return score


async def test_half_the_paraphrases_are_found_and_few_other_lines(embedder, cases):
    score = await scored(embedder, read_cases(cases / "typed-choices.json"))
    assert score.share("paraphrase", "suggested rightly") >= 0.5
    assert all(score.share(kind, "left") >= 0.9 for kind in ("unrelated", "negated", "asks"))


@pytest.mark.slow
async def test_so_it_is_with_the_lines_that_the_thresholds_were_chosen_on(embedder, cases):
    score = await scored(embedder, read_cases(cases / "suggestions.yaml")[: rounds(160, full=9999)])
    assert score.share("paraphrase", "suggested rightly") >= 0.5
    assert all(score.share(kind, "left") >= 0.9 for kind in ("unrelated", "refusal", "question"))


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        *((line, 0) for line in ("offer the sentry money", "hand out bribes")),
        *((line, 1) for line in ("run over and climb that thing", "I gingerly climb it")),
        ("scale the wall so that nobody can stop me", 1),
        ("How long has the siege lasted?", 2),
        ("I won't reply", 3),
        *((line, None) for line in ("I won't climb the wall", "i cant climb it", "answer him")),
        *((line, None) for line in ("how high is the wall", "the wall looks easy to climb")),
        *(
            (line, None)
            for line in ("I decide against bribing him", "ignore the guard", "decline to climb")
        ),
        *((line, None) for line in ("climbing that wall would be madness", "anything but a bribe")),
        *((line, None) for line in ("I sketch the guard in my notebook", "decline to climb")),
        *((line, None) for line in ("peel an onion", "", "?!", "“”", "scale the wall " * 30)),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_line_must_do_what_the_label_says(embedder, typed, place):
    assert await nearest(embedder, typed, [*GATE, "", "(...)"]) == place


async def test_labels_are_embedded_once_for_every_line(embedder, monkeypatch):
    await nearest(embedder, "scale the wall", GATE)
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *given: seen.append(given[1]) or encode(*given))
    assert await nearest(embedder, "clamber up the wall", GATE) == 1
    assert seen == ["clamber up the wall"]


async def test_a_model_that_puts_all_texts_close_together_suggests_no_more(embedder, monkeypatch):
    query = embedder.query

    async def crowded(text, **options):
        return np.append(await query(text, **options), 2) / np.sqrt(5)

    monkeypatch.setattr(embedder, "query", crowded)
    lines = ("peel an onion", "scale the wall")
    assert [await nearest(embedder, line, GATE) for line in lines] == [None, 1]


def gate(**changes):
    options = [
        {"id": "bribe", "choice": "Bribe the guard", "text": "He looks away.", "go": "onward"},
        {"id": "lamp", "choice": "Light the lantern", "text": "It glows."},
        {"id": "sing", "when_player": "sings a song", "text": "He WEEPS."},
        {"id": "climb", "choice": "Climb the wall", "if": "lamp", "text": "Up.", "go": "onward"},
    ]
    return {
        "title": "Gate",
        "typed_choices": "take",
        "player": "wren",
        "characters": {"wren": {"carries": "lantern"}},
        "objects": {"lantern": {"about": "Dented tin."}},
        "beats": [
            {"text": "A guard bars the gate.", "options": options},
            {"text": "A yard."},
            {"choice": "Finish", "text": "Done."},
        ],
    } | changes


async def test_with_no_model_an_open_choice_is_suggested_and_never_taken(launch, model_files):
    game = await launch(embedding_model=MODEL)
    play = (await game.start(await game.upload(gate()))).as_player()
    for turn in (await play.say("offer the sentry money"), await play.retry()):
        assert (turn["suggested"]["id"], turn["action"]["choice_id"]) == ("bribe", None)
        assert prose(turn) == "That was not understood. You could choose “Bribe the guard”."
    turn = await play.say("give cash to the guard")
    assert prose(turn) == "You are not carrying that. You could choose “Bribe the guard”."
    # What is shut or hidden is not ranked, and a command keeps its own answer.
    for line in ("scale the wall", "sing a song", "x lantern"):
        assert (turn := await play.say(line))["suggested"] is None and not turn["options"]
    assert "Dented tin." in prose(turn)
    await play.choose("Light the lantern")
    assert (await play.say("scale the wall"))["suggested"]["id"] == "climb"
    turn = await play.say("I spit on my hands and scale the wall")
    assert turn["suggested"]["id"] == "climb" and not turn.get("undone")
    assert prose(await play.say("yes")).startswith("Up.")

    for changes in ({"typed_choices": "never"}, {"language": "fr"}):
        play = await game.start(await game.upload(gate(title="Other", **changes)))
        assert (await play.say("offer the sentry money"))["suggested"] is None


async def test_with_no_embedding_model_nothing_is_suggested(game):
    play = await game.start(await game.upload(gate()))
    turn = await play.say("offer the sentry money")
    assert (turn["status"], turn["suggested"], turn["options"]) == ("complete", None, [])
