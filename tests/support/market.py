"""A story with ways and free numbers, and a typed game of it that both wirings must pass."""

from tests.support.game import Play, body, prose

MARKET = """
title: Market
typed_choices: take
player: nell
state:
  coins: {start: 6, max: 20, show: Coins, free: down}
  left: {start: 90, max: 90, show: Minutes left, free: down, unit: minutes}
  luck: {start: 1, max: 3, show: Luck}
characters:
  nell: {at: yard, carries: knife}
  boy: {name: Wick, at: yard}
  marta: {at: taproom}
locations: {yard: {exits: [taproom, beach]}, taproom: {}, beach: {}}
objects:
  knife: {}
  apple: {at: yard}
  shell: {at: beach}
  trough: {at: yard, fixed: true}
  pearl: {at: yard, hidden: true}
  ale: {at: taproom}
  lamp: {at: taproom}
  spoon: {at: taproom}
options:
  - {id: late, auto: true, if: left == 0, text: The coach has gone., ending: Late}
  - {id: brawl, when_player: attacks anyone, again: true, text: You think better of it.}
beats:
  - id: yard
    at: yard
    with: boy
    text: Wick stares.
    options:
      - {id: enter, choice: Try the door, go: tap, again: true}
      - {id: tip, choice: Tip him, if: coins > 0, do: coins -= 1, text: He grins.}
      - id: feed
        choice: Feed him
        if: carrying(apple)
        effects: {give: apple, to: boy}
        text: He eats.
      - {id: beg, choice: Beg, if: coins == 0, text: Nobody stops.}
  - {choice: Take the coach, text: Away., ending: Home}
hubs:
  tap:
    at: taproom
    with: marta
    text: Low beams.
    options:
      - {id: bell, choice: Ask about the bell, text: Gone.}
      - id: buy
        choice: Buy a drink
        if: coins >= 2
        do: coins -= 2
        effects: {give: ale, to: nell}
        text: She draws it.
      - {id: borrow, choice: Borrow a light, effects: {give: lamp, to: nell}, text: It smokes.}
      - {id: dice, choice: Throw dice, do: luck = roll(200), text: They roll.}
      - {id: out, choice: Step outside, go: back, again: true}
"""
ERRAND = "take the apple, go to the taproom and ask Marta about the bell"


async def standing(play):
    """Where Nell is, what she has, her coins and her minutes."""
    state, nell = (await play.settled())["state"], await play.entity("nell")
    return nell["location_id"], sorted(nell["inventory"]), state["coins"], state["left"]


async def play_the_market(game):
    story = await game.upload(MARKET)
    play = await game.start(story)
    opening, paid = play.turn, await play.say("give Wick 2 coins")
    await play.say("wait 30 minutes")
    waited = await play.retry()
    assert await standing(play) == ("yard", ["knife"], 4, 60)
    await play.say(ERRAND)
    assert prose(await play.retry()) == "You take the apple.\n\nLow beams.\n\nGone."
    after = ("taproom", ["apple", "knife"], 4, 60)
    assert await standing(play) == after

    stats = body(await game.http.get(f"/v1/stories/{story}/stats"))
    assert (stats["options"], stats["hubs"]) == ({"enter": 1, "bell": 1}, {"tap": 1})
    assert await standing(await play.fork(paid)) == ("yard", ["knife"], 4, 90)
    fork = await play.fork(play.turn)
    save = (await play.request("GET", "/export")).content
    loaded = body(await game.http.post("/v1/playthroughs/import", content=save), 200, 201)
    copy = Play(game, loaded["id"])
    await copy.retry()

    renamed = MARKET.replace("id: bell,", "id: news, was: bell,").replace("Gone.", "Sunk.")
    await game.upload(renamed, replacing=story)
    await fork.post("/upgrade")
    assert (await fork.get())["story_version"] == 2
    for each in (fork, copy):
        assert await standing(each) == after
        assert "Ask about the bell" not in [x["label"] for x in (await each.get())["choices"]]
        assert (await each.say("leave and give Wick the apple"))["options"] == ["out", "feed"]

    await play.rewind(waited)
    assert await standing(play) == ("yard", ["knife"], 4, 60)
    await play.rewind(opening)
    assert await standing(play) == ("yard", ["knife"], 6, 90)
