"""Free play and the plot keep one truth: protection, the bridge, and numbers that are free."""

import pytest

from fablewire.narrator.reply.markup import Markup
from tests.extractor.stage import reply
from tests.ink.test_story_file import source
from tests.support.game import body, prose
from tests.support.model import Hold, Reply, plain_script

PIER = """
title: Pier
player: opal
state:
  minutes: {start: 150, max: 150, show: Minutes left, free: down, unit: minutes}
  dollars: {start: 10, max: 30, show: Dollars, free: down}
  fame: {max: 3, free: up}
  luck: {start: 1, max: 3, show: Luck}
locations: {deck: {exits: shed}, shed: {}}
characters:
  opal: {at: deck, carries: [ticket, bun]}
  tolliver: {at: deck}
  iggy: {at: deck}
  gull: {at: deck}
objects: [ticket, bun]
options:
  - {auto: true, if: minutes == 0, text: Six strikes., ending: Late}
beats:
  - id: deck
    at: deck
    with: [tolliver]
    text: Planks.
    options:
      - {id: net, choice: Hire the net, if: dollars >= 2, do: dollars -= 2, text: He holds a lamp.}
      - {choice: Ask the time, again: true, summary: Tolliver says that it is late.}
      - {choice: Dice with Iggy, if: alive(iggy), go: game}
      - {choice: Fire the gun, text: Tolliver dies.}
  - {choice: Board, text: You board., effects: {use_up: ticket}}
hubs:
  game:
    with: [iggy]
    text: Dice.
    options: [{choice: Ask what he knows, text: Nothing.}, {choice: Stop, go: back}]
"""


class Table:
    """A game whose model tells, and reads, whatever it is given."""

    def __init__(self, play, model):
        self.play, self.model, self.told, self.read = play, model, "So it goes.", reply()
        model.script = self._answer

    def _answer(self, request):
        if request.shape == "SceneChanges":
            return self.read
        return plain_script(request) if request.wants_json else self.told

    async def say(self, line, told, *read):
        self.told, self.read = told, reply(*read)
        await self.play.say(line)
        turn, self.told, self.read = await self.play.settled(), "So it goes.", reply()
        return turn

    @property
    def prompts(self):
        return [x.messages[-1]["content"] for x in self.model.requests if not x.wants_json]


@pytest.fixture
async def start(launch, scripted_model):
    async def start(story=PIER):
        game = await launch(scripted_model.settings(), prefetch=0, polish_model="none")
        table = Table(None, scripted_model)
        table.play = await game.start(await game.upload(story))
        await table.play.settled()
        return table

    return start


def labels(turn):
    return [each["label"] for each in turn["choices"]]


async def test_whom_the_plot_needs_is_spared_and_the_narrator_is_corrected(start):
    table = await start()
    drowning = ("1 set tolliver physical_state limp", "2 die tolliver")
    turn = await table.say("I drown him", "Tolliver is limp. Tolliver dies.", *drowning)
    assert "Must stay alive: Opal, Tolliver." in table.prompts[-1]
    assert "Not to leave the scene: Tolliver." in table.prompts[-1]
    assert "lost or destroyed: the ticket." in table.prompts[-1]
    assert [each["code"] for each in turn["extraction"]["findings"]] == ["plot_conflict"]
    assert len(turn["extraction"]["drops"]) == 2 and not turn["extraction"]["changes"]

    await table.say("I chase him", "Tolliver walks to the shed.", "1 move tolliver shed")
    assert "“Tolliver dies.” The story still needs Tolliver. So that only" in table.prompts[-1]
    tolliver = await table.play.entity("tolliver")
    assert (tolliver["alive"], tolliver["location_id"]) == (True, "deck")

    for told, read in [
        ("Opal burns the ticket.", "1 use_up opal ticket"),
        ("Opal gives the ticket to Iggy.", "1 give opal ticket iggy"),
        ("Opal eats the bun.", "1 use_up opal bun"),
    ]:
        await table.say("I do as I like", told, read)
    assert (await table.play.entity("opal"))["inventory"] == ["ticket"]

    await table.say("I shoot", "Gull dies. Iggy dies.", "1 die gull", "2 die iggy")
    assert [(await table.play.entity(key))["alive"] for key in ("gull", "iggy")] == [False] * 2
    assert "Dice with Iggy" not in labels(await table.play.get())


async def test_with_no_model_what_is_needed_is_kept_and_the_authors_words_may_do_anything(game):
    play = await game.start(await game.upload(PIER.replace("if: alive(iggy), ", "")))
    assert not (await play.say("give ticket to gull"))["mutation_batch"]["mutations"]
    await play.say("drop bun")
    assert (await play.entity("opal"))["inventory"] == ["ticket"]
    await play.scene("Iggy dies.")
    await play.choose("Fire the gun")
    await play.settled()
    assert [(await play.entity(key))["alive"] for key in ("iggy", "tolliver")] == [False] * 2


async def test_a_death_that_is_read_after_its_guard_was_passed_does_not_happen(start):
    table = await start()
    table.told, table.read = "Iggy dies.", Reply(reply("1 die iggy"), hold=(hold := Hold()))
    await table.play.say("I shoot")
    await hold.wait_until_reached()
    table.read = reply()
    await table.play.choose("Dice with Iggy")
    hold.release()
    await table.play.settled()
    assert (await table.play.entity("iggy"))["alive"]


async def test_the_authors_outcome_wins_by_a_bridge_and_only_where_canon_disagrees(start):
    table = await start()
    tying = ("I tie him up", "Tolliver is tied up.", "1 set tolliver physical_state tied up")
    tied = await table.say(*tying)
    table.told = "He shrugs off the rope."
    assert prose(await table.play.choose("Hire the net")) == f"{table.told}\n\nHe holds a lamp."
    assert "outcome wins" in table.prompts[-1] and "Tolliver was left tied up" in table.prompts[-1]
    assert not (await table.play.entity("tolliver"))["physical_state"]
    await table.play.choose("Ask the time")
    assert "outcome wins" not in table.prompts[-1]

    await table.play.rewind(tied)
    assert prose(await table.play.choose("Dice with Iggy")) == "Dice."
    await table.play.rewind(tied)
    asked = len(table.prompts)
    await table.play.choose("Ask the time")
    (prompt,) = table.prompts[asked:]
    assert "1. The author's outcome wins" in prompt and "2. Tolliver says" in prompt


async def test_prose_takes_the_player_round_no_way_of_the_authors(start):
    table = await start()
    await table.say("I slip off", "Opal walks to the shed.", "1 move opal shed")
    table.told = "You come back."
    assert prose(await table.play.choose("Dice with Iggy")) == "You come back.\n\nDice."
    turn = await table.say("I slip off", "Opal walks to the shed.", "1 move opal shed")
    assert [each["fact"] for each in turn["extraction"]["findings"]] == ["Opal has not left."]
    assert (await table.play.entity("opal"))["location_id"] == "deck"


async def test_a_number_moves_once_and_only_as_its_free_allows(start):
    table = await start()
    play, opening = table.play, table.play.turn
    pile = {"sentence": 1, "kind": "new", "id": "new:1", "type": "object", "count": 9}
    told = "You pay nine silver dollars. <count>Dollars -9, fame +7; Luck +1</count>"
    turn = await table.say(
        "I pay, then sleep for two hours", told, pile | {"name": "silver dollars"}
    )
    assert turn["state"] == {"minutes": 30, "dollars": 1, "fame": 3, "luck": 1}
    assert prose(turn) == "You pay nine silver dollars." and "Hire the net" not in labels(turn)
    assert [(x["value"], x["was"]) for x in turn["shown"]] == [(30, 150), (1, 10), (1, None)]
    assert "Minutes left is 30 (it was 150" in table.prompts[-1]
    assert "<count>Dollars -2</count>" in table.prompts[-1]
    assert "no object for any: Dollars, Luck" in table.model.requests[-1].text
    assert turn["extraction"]["drops"][0]["message"] == 'The variable "Dollars" counts these.'
    assert len((await play.world())["objects"]) == 2

    save = body(await play.request("GET", "/export"))
    loaded = body(await play.game.http.post("/v1/playthroughs/import", json=save), 200, 201)
    head = body(await play.game.http.get(f"/v1/playthroughs/{loaded['id']}"))["head"]
    assert head["state"] == turn["state"]

    rewritten = await play.post(f"/turns/{turn['id']}/rewrite", {"text": "You pay up."}, wait=True)
    assert rewritten["state"] == turn["state"]
    table.told = "You think better of it."
    assert (await play.retry())["state"] == {"minutes": 30, "dollars": 10, "fame": 0, "luck": 1}
    await play.rewind(opening)
    for mark, left in [("Dollars +5", 10), ("Minutes left -5", 10), ("-", 10), ("dollars -99", 0)]:
        state = (await table.say("I haggle", f"Well. <count>{mark}</count>"))["state"]
        assert (state["dollars"], state["minutes"]) == (left, 150)
    await play.rewind(opening)
    turn = await table.say("I sleep on it, having paid for his net", "<take>1</take>")
    assert (turn["suggested"]["id"], turn["state"]["minutes"]) == ("net", 150)
    await play.rewind(opening)
    table.told = "Late. <count>Dollars -5</count>"
    assert (await play.choose("Ask the time"))["state"] == opening["state"]


async def test_time_and_money_run_out_with_no_model(game):
    play = await game.start(await game.upload(PIER))
    assert (await play.say("wait 2 hours"))["state"]["minutes"] == 30
    assert (await play.say("look"))["state"]["minutes"] == 30
    for line, told, left in [
        ("give Iggy my last eleven dollars", "There are 10 of them.", 10),
        ("give dollars to Iggy", "How many?", 10),
        ("give 3 dollars to Iggy", "You give 3 dollars to Iggy.", 7),
        ("give Iggy a dollar", "You give 1 dollar to Iggy.", 6),
    ]:
        turn = await play.say(line)
        assert (prose(turn), turn["state"]["dollars"]) == (told, left)
    turn = await play.say("sleep")
    assert (turn["state"]["minutes"], labels(turn)) == (0, ["Continue"])
    assert (await play.choose())["ending"]["title"] == "Late"


async def test_a_long_action_ends_when_the_plot_steps_in(start):
    table = await start()
    turn = await table.say("I sleep for five hours", "Zzz.")
    assert "over 2.5 hours," in table.prompts[-1]
    assert (turn["metadata"]["time_elapsed"], labels(turn)) == (150 * 60, ["Continue"])
    table = await start(PIER.replace("if: minutes == 0", "if: fame == 3"))
    turn = await table.say("I sleep for five hours", "Zzz.")
    assert (turn["metadata"]["time_elapsed"], turn["state"]["minutes"]) == (5 * 3600, 0)


async def test_what_time_has_brought_due_comes_before_an_entry(game):
    play = await game.start(await game.upload(PIER + "  cry: {text: Ahoy.}\nentries: [cry]"))
    await play.say("sleep")
    turn = await play.act(kind="enter", entry="cry")
    assert (prose(turn), turn["ending"]["title"]) == ("Six strikes.", "Late")


SHOP = """
title: Shop
script: main.ink
state: {gold: {show: Gold, free: both}, grudge: {max: 2}}
options:
  - {id: blow, when_player: attacks anyone, again: true, do: grudge += 1, text: You miss.}
  - {id: ruin, says: burn it down, if: grudge > 0, text: Smoke., ending: Ash}
"""
SHOP_INK = "VAR gold = 5\nA shop.\n* {gold >= 4} [Buy]\n  ~ gold -= 4\n* [Leave]\n- Out.\n-> END"


async def test_a_script_has_free_numbers_and_the_storys_own_hidden_options(start):
    table = await start(source(SHOP, SHOP_INK))
    turn = await table.say("I tip", "Gone. <count>Gold -50</count>")
    assert (turn["state"]["gold"], labels(turn)) == (0, ["Leave"])
    turn = await table.say("I beg", "Alms. <count>Gold +4</count>")
    assert (turn["state"]["gold"], labels(turn)) == (4, ["Buy", "Leave"])
    assert "3. The player attacks anyone" in table.model.requests[-2].text
    turn = await table.say("I swing", "<take>3</take>")
    assert (prose(turn), turn["options"], labels(turn)) == ("You miss.", ["blow"], ["Buy", "Leave"])
    assert (await table.play.say("burn it down"))["ending"]["title"] == "Ash"
    await table.play.rewind(turn)
    assert (await table.play.choose("Buy"))["state"] == {"gold": 0, "grudge": 1}


@pytest.mark.parametrize(
    ("written", "moved"),
    [
        ("A.<count>Dollars: −8</count>", {"dollars": -8}),
        ("A.<COUNT> Gold bars +2 </count><count>x -$3</count>", {"gold bars": 2, "x": -3}),
        ("A.<count>Dollars 8</count>", {}),
        ("A.<count>Dollars -8", {}),
        ("A.<think><count>Dollars -8</count></think>", {}),
    ],
)
def test_a_sum_is_heard_and_never_shown(written, moved):
    markup = Markup()
    assert ("".join(map(markup.feed, written)) + markup.finish()).strip() == "A."
    assert markup.moved == moved


async def test_a_hidden_option_may_be_all_that_a_line_does(start):
    table = await start(source(SHOP, SHOP_INK))

    def judge(request):
        lines = request.messages[-1]["content"].splitlines()
        return next((f"<take>{x[0]}</take>" for x in lines if x.endswith("attacks anyone")), "")

    table.model.script = lambda request: judge(request) or table._answer(request)
    turn = await table.say("I punch the grocer, then kick his shins", "Ow.")
    assert (turn["options"], turn.get("undone", [])) == (["blow"], [])
