from tests.support.game import FERRY, body, prose, refused

BELL = "schedule:\n  - {id: bell, text: A bell tolls., after_seconds: 7200}\n"


async def waiting(play):
    return {each["text"]: each for each in (await play.get("/injections"))["injections"]}


async def test_an_event_is_listed_until_it_is_told_or_cancelled(launch, database_url):
    game = await launch(database_url=database_url)
    play = await game.start(await game.upload(FERRY.read_text() + BELL))
    opening, news = play.turn, {"awareness": "will_hear", "location_id": "bank"}
    owl = await play.post("/injections", {"text": "An owl calls."})
    dog = await play.post("/injections", {"text": "A dog howls."})
    await play.post("/injections", {"text": "The king is dead.", **news})
    shown = await waiting(play)
    assert {text: (each["waits_at"], each["scheduled"]) for text, each in shown.items()} == {
        "A bell tolls.": (None, True),
        "An owl calls.": (None, False),
        "A dog howls.": (None, False),
        "The king is dead.": ("bank", False),
    }
    assert 0 < shown["A bell tolls."]["seconds_left"] <= 7200
    assert [each["seconds_left"] for each in shown.values()][1:] == [0, 0, None]

    for _ in range(2):
        once = {"Idempotency-Key": "cancel"}
        body(await play.request("DELETE", f"/injections/{dog['id']}", headers=once), 204)
    refused(await play.request("DELETE", f"/injections/{dog['id']}"), 404, "unknown_injection")
    refused(await play.request("DELETE", "/injections/bell"), 409, "not_cancellable")
    heard = prose(await play.choose("Turn to the ford"))
    assert ("owl" in heard, "dog" in heard) == (True, False)
    assert list(await waiting(play)) == ["A bell tolls.", "The king is dead."]
    refused(await play.request("DELETE", f"/injections/{owl['id']}"), 409, "not_cancellable")

    await play.to_an_ending()
    assert (await play.get("/injections"))["ended"]
    await play.rewind(opening)
    assert "An owl calls." in await waiting(play)
    body(await play.request("DELETE", f"/injections/{owl['id']}"), 204)
    assert "owl" not in prose(await play.choose("Turn to the ford"))


async def test_a_token_sees_nothing_of_what_lies_ahead(launch):
    game = await launch(api_key="a-key")
    player = (await game.start(await game.upload(FERRY))).as_player()
    for method, path in (("GET", "/injections"), ("DELETE", "/injections/x"), ("GET", "/playbook")):
        refused(await player.request(method, path), 403, "forbidden")


async def test_an_edit_that_must_change_something_makes_no_empty_turn(game):
    play = await game.start(await game.upload(FERRY))
    edit = {"effects": [{"give": "letter", "to": "ilse"}], "must_change": True}
    body(await play.request("PATCH", "/world", edit))
    refused(await play.request("PATCH", "/world", edit), 422, "no_change")
    assert len(await play.transcript()) == 2
