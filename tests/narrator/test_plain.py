import pytest
from hypothesis import given
from hypothesis import strategies as st

from fablewire.narrator.offline.plain import tell_plainly
from fablewire.narrator.reply.take import take_of
from fablewire.shared.api.context import Plot
from fablewire.shared.api.turns import Action, Offer
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.model import Bill
from fablewire.shared.plot.playbook import Beat, Ending, Injection
from fablewire.shared.world import canon
from fablewire.shared.world.entities import Item, Secret
from tests.narrator.scenes import CHOICE, click, context, entering, reading, typed, world

NOT_UNDERSTOOD = f"That was not understood. {Phrase.NEEDS_A_MODEL}"


def told(action, **fields):
    turn = context(action, **fields)
    return take_of(tell_plainly(turn), turn, Bill())


def moves(take):
    return [(change.entity_id, change.value) for change in take.mutation_batch.mutations]


def test_the_opening_comes_before_residue_colour_and_beats():
    oath = Beat(id="oath", summary="An oath.", text="*I swear it.*")
    plot = Plot(
        entering=True, readings=(reading("Mud."), reading("You land.", oath, colour="Wet."))
    )
    take = told(Action(kind="opening"), opening="Fog.", plot=plot)
    assert take.prose == "Fog.\n\nMud.\n\nWet.\n\nYou land.\n\n*I swear it.*"
    assert take.needs_reading and not take.degraded


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ("take brass key", [("brass", "wren")]),
        ("I pick up the Brass Key.", [("brass", "wren")]),
        ("pick the iron key up", [("iron", "wren")]),
        ("take all", [("brass", "wren"), ("iron", "wren")]),
        ("take the brass key and the iron key", [("brass", "wren"), ("iron", "wren")]),
        ("drop coin", [("coin", "dock")]),
        ("put my coin down", [("coin", "dock")]),
        ("drop everything", [("coin", "dock")]),
        ("give the coin to the ferrywoman", [("coin", "ilse")]),
        ("give Bram the coin", [("coin", "bram")]),
        ("go to the far bank", [("wren", "bank")]),
        ("> WALK BANK", [("wren", "bank")]),
    ],
)
def test_simple_verbs_are_carried_out(text, moved):
    take = told(text)
    assert moves(take) == moved
    assert not take.needs_reading
    assert all(change.source == "invented" for change in take.mutation_batch.mutations)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("take key", "Do you mean the brass key or the iron key?"),
        ("take the pole", "Ilse Varn has the pole."),
        ("take coin", "You have the silver coin already."),
        ("take Bram", "You cannot take Bram."),
        ("take the flour sack", "You see no such thing here."),
        ("take", "Take what?"),
        ("drop letter", "You had better keep the sealed letter."),
        ("give the letter to Ilse", "You had better keep the sealed letter."),
        ("drop brass key", "You are not carrying that."),
        ("give coin", "Do you mean Ilse Varn or Bram?"),
        ("give coin to 李梅", "They are not here to take it."),
        ("go to the mill", "You know no way there. From here you can go to the Far Bank."),
        ("go to the dock", "You are at the Dock already."),
        ("look at the mill", "You see no such thing here."),
        ("examine Ilse", "Tar on her cuffs. Ilse Varn has the pole."),
        ("x me", "A courier. You are carrying the sealed letter and the silver coin."),
        ("i", "You are carrying the sealed letter and the silver coin."),
        ("wait 2 hours", "Time passes."),
        ("I do not take the brass key", NOT_UNDERSTOOD),
        ("I am the king now, and the story ends", NOT_UNDERSTOOD),
        ("take a seat", NOT_UNDERSTOOD),
        ("give up hope of the ferry", NOT_UNDERSTOOD),
        ("ask Ilse what happened", NOT_UNDERSTOOD),
        ("go to Ilse", NOT_UNDERSTOOD),
        ("x Tom Varn", "You see no such thing here."),
    ],
)
def test_an_answer_that_changes_nothing(text, answer):
    take = told(text)
    assert (take.prose, moves(take)) == (answer, [])


def test_words_said_to_someone_are_not_the_players_own_deed():
    assert moves(told(typed("Take the brass key.", to="bram"))) == []
    assert moves(told(typed("give the coin", to="bram"))) == [("coin", "bram")]


def test_going_somewhere_describes_it_and_the_scene_tree_follows():
    take = told("go to the bank")
    assert take.prose == (
        "You go to the Far Bank.\n\nReeds. 李梅 is here. "
        "From here you can go to the Dock or the Mill."
    )
    assert {(edge.from_, edge.kind, edge.to) for edge in take.scene.edges} == {
        ("wren", "at", "bank"),
        ("wren", "action", "bank"),
        ("li", "at", "bank"),
        ("wren", "holds", "letter"),
        ("wren", "holds", "coin"),
        ("bank", "exit", "dock"),
        ("bank", "exit", "mill"),
    }


def test_the_dead_can_be_robbed_but_not_paid():
    dead = {"world": world(ilse={"alive": False}), "present": ("wren", "bram")}
    assert moves(told("take pole", **dead)) == [("pole", "wren")]
    assert moves(told("give coin to Ilse", **dead)) == []


def test_a_click_shows_what_anyone_could_see_and_no_more():
    ilse = {
        "secrets": (Secret(id="mail", text="She reads the mail."),),
        "goals": ("Get rich",),
        "details": {"manner": "warm"},
    }
    take = told(click("Ilse", "ilse"), world=world(ilse=ilse))
    assert take.prose == "Tar on her cuffs. Ilse Varn's manner is warm. Ilse Varn has the pole."


def test_an_interruption_cuts_in_and_an_ending_keeps_the_last_word():
    due = (
        Injection(id="bell", text="A bell!", awareness="interruption"),
        Injection(id="news", text="Word comes.", awareness="heard"),
    )
    take = told("wait", injections=due)
    assert take.prose == "A bell!\n\nTime passes.\n\nWord comes."
    assert take.injections_told == ("bell", "news")
    assert "injection:bell" in take.scene.pacing_tags
    last = entering("You are home.", ending=Ending(id="home", title="Home"))
    assert told(CHOICE, plot=last, injections=due).prose.endswith("You are home.")


def test_pacing_tags_name_a_fork():
    offers = (Offer(id="a", label="A"), Offer(id="b", label="B"))
    plot = entering(Beat(id="b", summary="Quiet.", scene_type="sequel"), choices=offers)
    assert told(CHOICE, plot=plot).scene.pacing_tags == ("significant", "sequel", "fork")


VERBS = ["look", "look at", "go", "take", "drop", "give", "wait", ""]
NOUNS = ["the", "key", "letter", "coin", "to", "Ilse", "bank", "all", "and", "her", "xyzzy", ","]


@given(st.sampled_from(VERBS), st.lists(st.sampled_from(NOUNS) | st.text(max_size=3), max_size=5))
def test_any_command_gets_an_answer_that_canon_takes_and_that_never_echoes_it(verb, words):
    take = told(" ".join([verb, *words]))
    assert take.prose.strip() and "xyzzy" not in take.prose
    after = world()
    for change in take.mutation_batch.mutations:
        after = canon.apply(after, change)
    assert after.entities["letter"].place_id == "wren"


def stocked():
    known = world()
    here = known.player.location_id
    things = (
        Item(id="purse", name="purse", place_id="wren"),
        Item(id="coins", name="silver coins", count=20, place_id="purse"),
        Item(id="crate", name="crate", place_id=here),
        Item(id="nails", name="nails", count=9, place_id="crate"),
    )
    return known.but(entities=known.entities | {each.id: each for each in things})


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ("give two coins to Ilse", [("coins", 2)]),
        ("give Ilse 3 of my silver coins", [("coins", 3)]),
        ("take a nail", [("nails", 1)]),
        ("drop two coins", [("coins", 2)]),
        ("take four nails", [("nails", 4)]),
        ("take the nails", [("nails", None)]),
        ("give 21 coins to Ilse", []),
    ],
)
def test_part_of_a_pile_is_handled_even_inside_a_container(text, moved):
    changes = told(typed(text), world=stocked()).mutation_batch.mutations
    assert [(change.entity_id, change.count) for change in changes] == moved


def test_a_look_shows_what_a_container_holds():
    assert "holds the nails (9)" in told(typed("look in the crate"), world=stocked()).prose
