import pytest

from fablewire.shared.api.context import Recollection
from fablewire.shared.api.turns import Action, DialogueChunk
from fablewire.shared.errors import Unavailable
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Move, Set, UseUp
from tests.extractor.stage import WORLD, codes, read, told


@pytest.mark.parametrize(
    ("prose", "code", "fact"),
    [
        ("Bram gives the key to Ilse.", "item_not_held", "Wren holds iron key."),
        ("Bram handed Ilse the iron key.", "item_not_held", "Wren holds iron key."),
        ("Bram drops the key.", "item_not_held", "Wren holds iron key."),
        ("Bram drinks the tonic.", "item_not_held", "Wren holds tonic."),
        ("Bram unlocks the gate with the key.", "item_not_held", "Wren holds iron key."),
        ("Ilse takes the key from Bram.", "item_not_held", "Wren holds iron key."),
        ("You swing the oar.", "item_not_held", "Canon has oar at the Mill."),
        ("Odo walks to the dock.", "contradiction", "Odo is dead."),
        ("Odo picked up the oar.", "contradiction", "Odo is dead."),
        ("Odo pours the ale.", "contradiction", "Odo is dead."),
        ('"The mill is mine," says Odo.', "contradiction", "Odo is dead."),
        ([DialogueChunk(speaker="odo", text="Hello.")], "contradiction", "Odo is dead."),
        ("Wren gives Odo the key.", "contradiction", "Odo is dead."),
        (
            "Ilse's eyes are a deep brown.",
            "contradiction",
            'Canon gives Ilse Varn\'s eyes as "grey".',
        ),
        ("Ilse has blue eyes.", "contradiction", 'Canon gives Ilse Varn\'s eyes as "grey".'),
        ("Ilse is 30 years old.", "contradiction", 'Canon gives Ilse Varn\'s age as "52".'),
        (
            "Ilse's birthplace is Tarn.",
            "contradiction",
            'Canon gives Ilse Varn\'s birthplace as "Marrow".',
        ),
        ("Wren burns the letter.", "plot_conflict", "The story needs sealed letter"),
        ("Bram steals the letter.", "plot_conflict", "The story needs sealed letter"),
    ],
)
async def test_what_canon_forbids_is_a_finding_and_does_not_happen(prose, code, fact):
    ledger = await read(prose)
    assert (told(ledger), codes(ledger)) == ([], [code])
    assert ledger.findings[0].fact.startswith(fact)
    assert ledger.findings[0].sentence == (prose if isinstance(prose, str) else prose[0].text)


@pytest.mark.parametrize(
    "prose",
    [
        "Odo lies on the floor.",
        "Odo built the mill.",
        "Odo is dead.",
        'Odo always said, "The river gives nothing back."',
        "Ilse's eyes are tired.",
        "Ilse's gray eyes narrow.",
        "Ilse's eyes are not brown.",
        "Ilse's cat has green eyes.",
        "Bram gives the lantern to Wren.",
        "Bram takes the key. Bram gives the key to Ilse.",
        "Wren gives the key to Bram. Bram takes the key from Wren.",
        "Bram walks to the mill.",
        "Bram walks to the moor. Bram walks to the abbey.",
        "Bram dies and drops the lantern.",
        '"I am done for," Bram says, and dies.',
    ],
)
async def test_prose_that_agrees_with_canon_raises_nothing(prose):
    assert codes(await read(prose)) == []


async def test_what_is_used_up_stays_so():
    ledger = await read("Wren drinks the tonic. Wren gives Bram the tonic. Bram takes the tonic.")
    assert (told(ledger), codes(ledger)) == (["tonic gone"], ["item_not_held", "contradiction"])
    assert ledger.dropped == {"breaks_canon": 2}


async def test_a_walk_with_no_route_happens_with_a_finding():
    ledger = await read("Bram walks to the crypt.")
    assert (told(ledger), codes(ledger)) == (["bram>crypt"], ["unreachable_location"])


@pytest.mark.parametrize(
    ("change", "prose"),
    [
        (Move(entity_id="letter", value="ilse"), "You hold the letter. You give Ilse the letter."),
        (UseUp(entity_id="tonic"), "Wren takes the tonic and drinks it."),
        (Set(entity_id="bram", field="alive", value=False), 'Bram says, "It is over." Bram dies.'),
        (Move(entity_id="bram", value="crypt"), "Bram walks to the inn. Bram enters the crypt."),
    ],
)
async def test_prose_that_tells_of_the_turns_own_effects_is_no_news(change, prose):
    committed = (change.but(firm=True),)
    ledger = await read(prose, world=fold(WORLD, committed), committed=committed)
    assert (told(ledger), codes(ledger), ledger.dropped) == ([], [], {})


async def private_word(query, witness):
    past = 'Wren leans close to Bram. "The password is black heron," Wren whispers.'
    return [Recollection(text=past, kind="prose", score=1)] if witness != "ilse" else []


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ('Ilse says, "I know the password is black heron."', True),
        ('"Black heron," says Ilse.', True),
        ("Ilse knows that the password is black heron.", True),
        ('Bram says, "The password is black heron."', False),
        ('Ilse says, "Nobody gave me any password."', False),
        ('Bram says, "The password is black heron." Ilse says, "So it is black heron."', False),
        ('Bram says, "Ilse steams the mail open."', True),
        ('Ilse says, "I steam open the mail."', False),
    ],
)
async def test_knowing_what_one_never_witnessed(prose, expected):
    assert codes(await read(prose, recall=private_word)) == ["unwitnessed_knowledge"] * expected


async def test_common_words_are_no_sign_of_knowledge():
    async def alone(query, witness):
        return [Recollection(text="It is hard to believe.", kind="prose", score=1)] * (not witness)

    prose = '"I believe the frost was hard on the barley this year," says Ilse.'
    assert codes(await read(prose, recall=alone)) == []


async def test_words_that_the_story_often_uses_are_no_sign_of_knowledge():
    async def often(query, witness):
        texts = ["You had better change it.", "Better change, and soon.", "Change for the better."]
        found = (Recollection(text=t, kind="prose", turn_id=t, score=1) for t in texts)
        return [] if witness else list(found)

    assert codes(await read('"Better change," says Ilse.', recall=often)) == []


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("Somehow the key finds its way to Bram.", []),
        ("Bram does not take the key.", ["item_not_held"]),
        ("The key is rusty.", ["item_not_held"]),
    ],
)
async def test_who_has_a_thing_is_not_sure_after_prose_that_the_rules_cannot_read(before, expected):
    async def past(query, witness):
        return [Recollection(text=before, kind="prose", score=1)]

    assert codes(await read(f"{before} Bram drops the key.")) == expected
    assert codes(await read("Bram drops the key.", recall=past)) == expected


async def test_what_the_player_has_just_said_is_known():
    action = Action(kind="text", text="The password is black heron.", to="ilse")
    assert codes(await read('"Black heron," says Ilse.', recall=private_word, action=action)) == []


async def test_facts_survive_an_outage_of_recall():
    async def away(query, witness):
        raise Unavailable

    ledger = await read('Bram says, "The ferry sank last night."', recall=away)
    assert told(ledger) == ["bram.claims+The ferry sank last night."]
