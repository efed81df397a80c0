"""What the author has said holds, whatever the model says."""

from unittest.mock import Mock

import pytest

from fablewire.memory.rules import ahead
from fablewire.shared.api.requests import Choose, NewInjection, NewScene, Say
from fablewire.shared.api.turns import Finding, Metadata
from fablewire.shared.messages import playing
from fablewire.shared.world.changes import Add, Move, RaiseLoop, Relate, Set, UseUp
from tests.support.stagehand import memory_alone, once, take

STORY = b"""
title: The Crossing
player: wren
characters:
  wren: {name: Wren, at: dock, carries: [letter]}
  ilse: {name: Ilse, at: hut, facts: {eyes: grey}}
  bram: {name: Bram, at: dock}
  odo: {name: Odo, at: hut}
locations:
  dock: {name: the Dock, exits: [hut, bank]}
  hut: {name: the Hut}
  bank: {name: the Bank}
objects:
  letter: {name: letter, essential: true}
  key: {name: key, at: hut}
schedule:
  - {id: tide, text: The tide turns., after_beat: pay, after_seconds: 600,
     effects: [{set: dock, atmosphere: flooded}]}
dilemmas:
  toll:
    question: Pay?
    paths:
      paying: {choice: Pay, overlays: {ilse: {manner: warm}}}
      wading: {choice: Wade}
beats:
  - {id: meet, summary: Ilse comes down., with: [ilse], at: dock}
  - {id: pay, summary: You pay., path: paying, commits: toll, with: [ilse], at: dock,
     effects: [{give: key, to: wren}], tags: [coins]}
  - {id: wade, summary: You wade., path: wading, commits: toll, with: [odo], after: [meet]}
  - {id: land, summary: You land., with: [bram], at: bank, after: [pay, wade],
     effects: [{give: letter, to: bram}], ending: {id: across, title: Across}}
"""


@pytest.fixture
async def hand(tmp_path):
    async with memory_alone(tmp_path / "db") as stagehand:
        stagehand.key = await stagehand.start(await stagehand.publish(STORY))
        yield stagehand


async def choose(hand, *mutations):
    offer = (await hand.info(hand.key)).head.choices[0]
    return await hand.tell(hand.key, "Told.", *mutations, action=Choose(choice_id=offer.id))


async def context_of(hand, action=None, **wanted):
    """Tells a turn that takes as long as was asked, and whatever injections are due."""
    turn = await hand.open(hand.key, action)
    context = await hand.claim(hand.key, turn, **wanted)
    told = take(
        f"Told {turn.action.text}.",
        needs_reading=False,
        injections_told=[each.id for each in context.injections],
        metadata=Metadata(mode="significant", time_elapsed=wanted.get("elapsed_seconds", 0)),
    )
    await hand.commit(hand.key, turn, told)
    return context


async def test_entering_a_passage_commits_its_moves_overlays_and_effects(hand):
    assert (await hand.entity(hand.key, "ilse")).location_id == "dock"
    turn = await choose(hand)
    assert (turn.beats, turn.tags, turn.granted) == (("pay",), ("coins",), ("paying",))
    assert (await hand.entity(hand.key, "ilse")).details == {"manner": "warm"}
    assert (await hand.entity(hand.key, "wren")).inventory_ids == ("letter", "key")
    assert (await choose(hand)).ending.title == "Across"
    assert (await hand.entity(hand.key, "bram")).inventory_ids == ("letter",)


async def test_the_same_turns_prose_cannot_undo_an_effect_but_a_later_ones_can(hand):
    undoing = (
        Move(entity_id="key", value="ilse"),
        Set(entity_id="ilse", field="manner", value="cold"),
    )
    await hand.read(await choose(hand, *undoing), *undoing, Move(entity_id="ilse", value="hut"))
    ilse = await hand.entity(hand.key, "ilse")
    assert (ilse.inventory, ilse.details, ilse.location_id) == ((), {"manner": "warm"}, "hut")
    await hand.read(await hand.tell(hand.key, "Later."), *undoing)
    ilse = await hand.entity(hand.key, "ilse")
    assert (ilse.inventory, ilse.details) == (("key",), {"manner": "cold"})


async def test_fixed_facts_and_essential_objects_hold(hand):
    attempts = (
        Set(entity_id="ilse", field="Eyes", value="green"),
        Move(entity_id="letter", value="bram"),
        UseUp(entity_id="letter"),
    )
    before = await hand.world(hand.key)
    await hand.read(await hand.tell(hand.key, "All lies.", *attempts), *attempts)
    after = await hand.world(hand.key)
    assert (after.characters, after.objects) == (before.characters, before.objects)


async def test_the_narrator_is_told_who_must_survive_but_not_why(hand):
    context = await context_of(hand)
    assert {"ilse", "odo", "bram"} <= set(context.plot.protected)
    assert "You land" not in context.model_dump_json()
    await choose(hand)
    assert set((await context_of(hand)).plot.protected) == {"wren", "bram", "letter"}


async def test_the_plot_ahead_is_searched_once_for_each_place_in_it(hand, monkeypatch):
    search = Mock(wraps=ahead.Needs)
    monkeypatch.setattr(ahead, "Needs", search)
    for _ in range(3):
        await context_of(hand)
    assert search.call_count == 1
    await choose(hand)
    for _ in range(3):
        await context_of(hand)
    assert search.call_count == 2


async def test_a_character_is_given_only_the_turns_they_witnessed(hand):
    await context_of(hand, Say(text="the password", to="Bram", private=True))
    await context_of(hand, Say(text="good evening"))
    heard = {}
    for name in ("Bram", "Ilse", "Odo"):
        context = await context_of(hand, Say(text="well?", to=name, private=True), thread_chars=999)
        heard[name] = [turn.action.text for turn in context.thread.turns]
    assert heard == {
        "Bram": ["", "the password", "good evening"],
        "Ilse": ["", "good evening"],
        "Odo": [],
    }


async def test_a_scheduled_injection_is_told_once_when_its_time_comes(hand):
    assert (await context_of(hand, elapsed_seconds=9999)).injections == ()
    await choose(hand)
    before = (await hand.info(hand.key)).head
    due = [len((await context_of(hand, elapsed_seconds=400)).injections) for _ in range(3)]
    assert due == [0, 1, 0]
    assert (await hand.entity(hand.key, "dock")).atmosphere == "flooded"

    await hand.ask(playing.Rewind(playthrough_id=hand.key, once=once(), turn_id=before.id))
    assert (await hand.world(hand.key)).happenings == ()
    assert len((await context_of(hand, elapsed_seconds=600)).injections) == 1


async def test_news_that_is_held_for_a_place_waits_there(hand):
    news = NewInjection(text="A note is nailed up.", awareness="will_hear", location_id="the Hut")
    await hand.ask(playing.Inject(playthrough_id=hand.key, once=once(), injection=news))
    assert (await context_of(hand, elapsed_seconds=9999)).injections == ()
    await hand.tell(hand.key, "You go in.", Move(entity_id="wren", value="hut"))
    assert [each.text for each in (await context_of(hand)).injections] == ["A note is nailed up."]


@pytest.mark.parametrize("how", ["a private turn", "a scene with its own witnesses"])
async def test_a_confidence_leaves_no_word_in_a_scene_with_someone_who_missed_it(hand, how):
    if how == "a private turn":
        whisper = Say(text="It is swordfish.", to="Bram", private=True)
        turn = await hand.tell(hand.key, "Bram repeats it: swordfish.", action=whisper)
    else:
        scene = NewScene(text="Bram hears the password, swordfish.", witnesses=["wren", "bram"])
        turn = await hand.ask(playing.AddScene(playthrough_id=hand.key, once=once(), scene=scene))
    await hand.read(
        turn,
        Set(entity_id="wren", field="password", value="swordfish"),
        Set(entity_id="bram", field="emotional_state", value="amused by swordfish"),
        Add(entity_id="bram", field="beliefs", value="The password is swordfish."),
        Add(entity_id="dock", field="features", value="swordfish chalked on a post"),
        Relate(entity_id="bram", other_id="wren", field="perspective", value="Told me swordfish."),
        RaiseLoop(entity_id="new", value="Say swordfish at the gate"),
        findings=[Finding(code="contradiction", message="m", sentence="swordfish", fact="f")],
    )
    await hand.ask(playing.Recall(playthrough_id=hand.key, query="password"))

    async def mentions(**to):
        asked = Say(text="What is the password, Bram?", **to)
        context = await context_of(hand, asked, thread_chars=9999, recollections=9)
        return context.model_dump_json().count("swordfish")

    assert await mentions() == await mentions(to="Ilse") == 0
    assert await mentions(to="Bram") >= 8
    await hand.tell(hand.key, "Ilse goes.", Move(entity_id="ilse", value="hut"))
    assert await mentions() >= 8


@pytest.mark.parametrize("witnesses", [["ilse"], ["ilse", "wren"]])
async def test_the_players_world_has_no_word_of_a_scene_that_they_missed(hand, witnesses):
    scene = NewScene(text="Ilse plots.", witnesses=witnesses)
    await hand.read(
        await hand.ask(playing.AddScene(playthrough_id=hand.key, once=once(), scene=scene)),
        Set(entity_id="ilse", field="plan", value="to serve hemlock"),
        Set(entity_id="ilse", field="emotional_state", value="set on hemlock"),
        Add(entity_id="dock", field="features", value="hemlock under a plank"),
    )
    for by_player in (False, True):
        known = await hand.ask(playing.GetWorld(playthrough_id=hand.key, by_player=by_player))
        is_kept_back = by_player and "wren" not in witnesses
        assert known.world.model_dump_json().count("hemlock") == (0 if is_kept_back else 3)
