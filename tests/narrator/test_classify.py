import pytest
from hypothesis import given
from hypothesis import strategies as st

from fablewire.narrator.action.classify import classify_action, classify_turn
from fablewire.narrator.offline.plain import tell_plainly
from fablewire.narrator.reply.take import take_of
from fablewire.shared.model import Bill
from fablewire.shared.plot.playbook import Injection
from tests.narrator.scenes import CHOICE, click, context, typed


@pytest.mark.parametrize(
    ("text", "elapsed"),
    [
        ("sleep 1.5 hours", 5400),
        ("Sleep for 1,5 hours", 5400),
        ("I wait five minutes.", 300),
        ("wait 299 seconds", None),
        ("wait 1,200 seconds", 1200),
        ("wait 4 minutes", None),
        ("wait a second", None),
        ("rest for half an hour", 1800),
        ("rest an hour and a half", 5400),
        ("ride for two and a half hours", 9000),
        ("wait twenty-five minutes", 1500),
        ("wait forty five minutes", 2700),
        ("wait 1 hour and 30 minutes", 5400),
        ("wait 2h", 7200),
        ("wait 1h30m", 5400),
        ("wait 5.01 minutes", 301),
        ("I spend three days mending nets", 259_200),
        ("polish the lamp for an hour", 3600),
        ("look at the river for ten minutes", 600),
        ("read the letter all night", 28_800),
        ("sleep", 28_800),
        ("I go to sleep for the night", 28_800),
        ("I lie down and sleep", 28_800),
        ("I go upstairs and go to bed", 28_800),
        ("I sit by the fire and fall asleep", 28_800),
        ("I go to the inn and wait for two hours", 7200),
        ("I rent a room for two nights", None),
        ("I buy bread and cheese for three days", None),
        ("I refuse to wait for 3 hours", None),
        ("I refuse to lie down and sleep", None),
        ("I won't sleep for a week", None),
        ("I will not wait for 3 hours", None),
        ("I quietly search the boat", 600),
        ("go to the far bank", 300),
        ("take a nap", 3600),
        ("I have a long nap for 2 hours", 7200),
        ("I am going to sleep for 8 hours", 28_800),
        ("I'm sleeping for three hours", 10_800),
        ("we are riding for two days", 172_800),
        ("I'd like to rest", 3600),
        ("I am going to the far bank", 300),
        ("I am 30 years old", None),
        ("I am here for two days", None),
        ("I have a letter for 3 days from now", None),
        ("take a second coin", None),
        ("I put the parish clock forward eleven minutes", None),
        ("I climb the tower and put the clock forward eleven minutes", 300),
        ("wait until she turns, set my watch back 2 hours", 600),
        ("sleep in the barn 3 hours", 10_800),
        ("search the boat for 2 hours", 7200),
        ("open the door", None),
        ("look around", None),
        ("go on", None),
        ("Wait, that is mine!", None),
        ("Wait!", None),
        ("I waited for three hours, you know.", None),
        ('"Sleep for two hours," I say.', None),
        ("tell Ilse that I will wait for 3 days", None),
        ("Can we rest for an hour?", None),
        ("search for the ship that sank ten years ago", 600),
        ("眠る", None),
    ],
)
def test_free_text_takes_as_long_as_its_verb_or_its_words_say(text, elapsed):
    assert classify_action(typed(text)).time_elapsed == elapsed


def test_a_choice_is_significant_and_a_click_or_a_speech_is_not():
    assert classify_action(CHOICE).mode == "significant"
    assert classify_action(click("sleep for a week")).mode == "conversational"
    assert classify_action(typed("Sleep for an hour.", to="ilse")).mode == "conversational"


def test_the_clients_duration_wins():
    assert classify_action(typed("blink", duration_seconds=300)).time_elapsed == 300
    assert classify_action(typed("sleep 8 hours", duration_seconds=0)).time_elapsed is None


def test_an_absurd_duration_still_fits_a_clock():
    assert classify_action(typed("wait 999999999999 years")).time_elapsed < 2**31


@pytest.mark.parametrize(
    ("awareness", "urgency", "mode"),
    [
        ("interruption", "critical", "significant"),
        ("interruption", "high", "significant"),
        ("interruption", "medium", "conversational"),
        ("witnessed", "critical", "conversational"),
    ],
)
def test_only_an_urgent_interruption_makes_a_glance_significant(awareness, urgency, mode):
    bell = Injection(id="bell", text="A bell rings.", awareness=awareness, urgency=urgency)
    classification = classify_turn(context("look", injections=(bell,)))
    assert classification.mode == mode
    assert classification.injective_flags == (f"{awareness}:{urgency}",)


def test_density_counts_what_canon_holds_on_the_target():
    assert classify_turn(context("look at Bram")).graph_density == 0
    assert classify_turn(context("look at Ilse")).graph_density == 2


WORDS = ["wait", "go", "look", "for", "1.5", "0", "300", "a", "half", "hours", "seconds", "bank"]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=6).map(" ".join),
    st.none() | st.integers(0, 600),
    st.sampled_from([None, "low", "critical"]),
)
def test_mode_time_elapsed_and_the_scene_tree_agree(text, stated, urgency):
    due = urgency and Injection(id="i", text="Fire!", awareness="interruption", urgency=urgency)
    turn = context(typed(text, duration_seconds=stated), injections=(due,) if due else ())
    output = take_of(tell_plainly(turn), turn, Bill()).model_dump(mode="json")
    if output["metadata"]["mode"] == "significant":
        assert type(output["metadata"]["time_elapsed"]) is int
        assert output["metadata"]["time_elapsed"] >= 300
        assert output["scene"]["nodes"]
    else:
        assert "time_elapsed" not in output["metadata"]
        assert output["scene"] == {}
