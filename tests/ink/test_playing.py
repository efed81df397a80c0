"""A script, played through the product and its commands."""

import json

from tests.support.game import body, prose, refused
from tests.translation.translator import run

FERRY = """\
# title: The Ferry
EXTERNAL ring(times)
VAR coins = 3
VAR tide = 0.5
LIST pack = (rope), lamp
-> secret_quay
== secret_quay
Fog. # weather
<- ask("tide")
<- ask("wind")
* Wave # bold
  ~ ring(2)
  ~ pack += lamp
  -> secret_quay
+ [Pay the ferryman]
  ~ coins -= 2
  You pay. -> far_bank
+ [Swim] It is cold.
  {coins > 5: -> far_bank}
== ask(what)
+ [Ask about the {what}] The {what} is {~bad|worse|foul}.
  -> secret_quay
== far_bank
Mud. -> END
"""
SOUND = FERRY.replace("{coins > 5: -> far_bank}", "-> secret_quay")


async def upload(game, text=SOUND, replacing="", **params):
    method, url = ("PUT", f"/v1/stories/{replacing}") if replacing else ("POST", "/v1/stories")
    sent = {"files": {"story": ("ferry.ink", text)}, "params": {"wait": True, **params}}
    story = body(await game.http.request(method, url, **sent))
    assert story["status"] == "ready", story
    return story


async def test_a_script_is_played_undone_saved_counted_and_upgraded(game):
    play = await game.start((await upload(game))["id"])
    player = play.as_player()
    player.turn = opening = (await player.get())["head"]
    assert [(x["text"], x["tags"]) for x in opening["lines"]] == [
        ("Fog.", ["title: The Ferry", "weather"])
    ]
    assert [x["tags"] for x in opening["choices"]] == [[], [], ["bold"], [], []]
    assert play.turn["state"] == {"coins": 3, "tide": 0.5, "pack": ["rope"]}

    wind = await player.choose("Ask about the wind")
    assert prose(wind).startswith("The wind is") and prose(await player.retry()) == prose(wind)
    await player.rewind(opening)
    waved = await player.choose("Wave")
    assert [x.get("text") or x["args"] for x in waved["lines"]] == ["Wave", [2], "Fog."]
    assert (await player.say("look"))["choices"] == waved["choices"]
    assert (await player.say("I pay the ferryman"))["suggested"]["label"] == "Pay the ferryman"
    seen = json.dumps([await player.transcript(), await player.get()])
    assert "secret_quay" not in seen and "ink:" not in seen and "coins" not in seen

    save = (await play.request("GET", "/export")).content
    ticket = body(await game.http.post("/v1/playthroughs/import", content=save))
    await upload(game, SOUND.replace("Mud.", "Reeds."), "the-ferry")
    copy = type(play)(game, ticket["id"])
    copy.turn = (await copy.post("/upgrade"))["head"]
    assert prose(await copy.say("3")) == "You pay. Reeds."
    assert (copy.turn["ending"]["id"], copy.turn["state"]["coins"]) == ("far_bank", 1)

    stats = body(await game.http.get("/v1/stories/the-ferry/stats"))
    assert (stats["endings"], stats["stopped"]["secret_quay"]) == ({"far_bank": 1}, 1)
    assert stats["passages"]["far_bank"] == 1 and "#" not in str(stats["choices"])


async def test_a_model_tells_only_free_play_and_a_fault_costs_no_game(launch, scripted_model):
    game = await launch(scripted_model.settings(prefetch=5, enable_fact_extraction=False))
    play = (await game.start((await upload(game, FERRY, accept_dead_ends=True))["id"])).as_player()
    swim = {"kind": "choice", "choice_id": play.turn["choices"][-1]["id"]}
    problem = refused(await play.request("POST", "/turns", swim), 422, "story_fault")
    assert "line 19" in problem

    assert prose(await play.choose("Wave")) == "Wave\n\nFog."
    assert not scripted_model.requests
    scripted_model.say("A gull answers.", "<take>3</take>")
    assert prose(await play.say("I whistle a tune")) == "A gull answers."
    assert "Fog." in scripted_model.requests[0].text
    assert (await play.say("I hand him silver"))["suggested"]["label"] == "Pay the ferryman"


def test_a_label_is_not_counted_as_a_knot(tmp_path):
    (story := tmp_path / "inn.ink").write_text("- (top)\n* (ask) Ask -> top\n+ Go -> END\n")
    assert "inn: 0 knots, 2 choices" in run("check", story).output


def test_the_commands_take_a_script(tmp_path):
    (story := tmp_path / "ferry.ink").write_text(SOUND)
    assert "The Ferry: 3 knots, 4 choices, 3 variables, 1 ending." in run("check", story).output
    assert "own files are the export" in run("export", story, "--to", "ink", exits=1).output
    assert "--to html" in run("export", story, "--to", "twee", exits=1).output
    (tmp_path / "ferry.test.yaml").write_text(
        "- play: [Wave, {cannot: Wave}, Pay the ferryman]\n  ending: far_bank\n"
        "  state: {coins: 1, tide: 0.5, pack: [rope, lamp]}\n  commands: [ring(2)]\n"
        "- {play: [Wave], state: {pack: rope}}\n"
    )
    said = run("test", story, exits=1).output
    assert "pack should be rope, but is rope, lamp." in said and "1 test passed, 1 failed" in said
