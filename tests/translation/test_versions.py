"""A translation never publishes a text, and a restore never loses a translation."""

import asyncio

import polib

from fablewire.cli.hosting import wiring
from fablewire.shared.settings import Settings
from tests.gateway.test_versions import MORNING, STORY, decide, told
from tests.polish.stories import chain
from tests.polish.test_service import post, with_model
from tests.support.game import Game, body, prose, refused

DRAFT = MORNING.replace("You wake.", "You oversleep.")


def po(lines):
    file = polib.POFile()
    file += (polib.POEntry(msgctxt="prose", msgid=a, msgstr=b) for a, b in lines.items())
    return str(file).encode()


FRENCH = po({"You wake.": "Réveil.", "You oversleep.": "Trop tard."})


def put(game, at=STORY, query="", **parts):
    return game.http.put(f"{at}?wait=true{query}", files=parts)


async def opening(game, language=None):
    return prose((await game.start("morning", language=language)).turn).split("\n\n")[0]


async def test_a_translation_joins_the_served_text_and_the_one_that_waits(launch, database_url):
    game = await launch(database_url=database_url)
    await game.upload(MORNING)
    body(await put(game, query="&review=true", story=DRAFT))
    body(await decide(game, action="edit", summaries={"wash": "You splash."}))
    story = body(await put(game, fr=FRENCH))
    assert (story["version"], story["status"], story["ready_version"]) == (4, "awaiting_review", 3)
    assert [await opening(game, tag) for tag in ("en", "fr")] == ["You wake.", "Réveil."]
    assert "splash" not in await told(game)

    tags = ["de", "es", "it"]
    for each in await asyncio.gather(*(put(game, **{tag: FRENCH}) for tag in tags)):
        body(each)
    assert body(await game.http.get(STORY))["languages"] == ["en", "de", "es", "fr", "it"]
    assert await opening(game) == "You wake."

    assert body(await decide(game))["languages"] == ["en", "de", "es", "fr", "it"]
    assert [await opening(game, tag) for tag in ("en", "fr")] == ["You oversleep.", "Trop tard."]
    assert "You splash." in await told(game)


async def test_a_translation_publishes_nothing_that_failed_or_was_never_approved(game):
    options = "options: [{choice: A, text: A.}, {choice: B, text: B.}]"
    labelled = MORNING.replace("You eat.", f"You eat., {options}")
    twins = po({"A": "C", "B": "C"}).replace(b"prose", b"label")
    first = await game.http.post("/v1/stories?wait=true", files={"story": labelled, "fr": twins})
    assert body(first)["status"] == "failed"
    for _ in range(2):
        story = body(await put(game, fr=FRENCH))
        assert (story["status"], story["ready_version"]) == ("awaiting_review", None)
    body(await decide(game))

    assert body(await put(game, fr=twins), 422)["diagnostics"][0]["code"] == "FW604"
    failing = labelled.replace("You wake.", "You oversleep.")
    assert body(await put(game, story=failing, fr=twins))["status"] == "failed"
    assert body(await put(game, de=FRENCH))["languages"] == ["en", "de", "fr"]
    assert await opening(game) == "You wake."

    held = body(await put(game, query="&review=true", es=FRENCH))
    assert (held["status"], held["languages"]) == ("awaiting_review", ["en", "de", "fr"])
    stale = await game.http.put(STORY, files={"fr": FRENCH}, headers={"If-Match": '"1"'})
    refused(stale, 412, "stale_version")


async def test_a_translation_gives_the_model_no_new_say(launch, scripted_model):
    game = await launch(**with_model(scripted_model))
    story = f"/v1/stories/{body(await post(game, chain(5), review=True))['id']}"
    for decision in ({"action": "rerun", "reorder": False, "pace": False}, {}):
        body(await game.http.post(f"{story}/review?wait=true", json=decision))
    approved, asked = body(await game.http.get(f"{story}/playbook")), len(scripted_model.requests)
    body(await put(game, at=story, query="&keep_edits=false", fr=FRENCH))
    served = body(await game.http.get(f"{story}/playbook"))
    changed = {key for key in served if served[key] != approved.get(key)}
    assert changed == {"translations", "warnings"}
    assert len(scripted_model.requests) == asked


async def test_a_restore_keeps_the_translations_and_differences_show_them(game):
    async def restore(version):
        return body(await game.http.post(f"{STORY}/versions/{version}/restore?wait=true"))

    async def in_french():
        return prose((await game.start("morning", language="fr")).turn).split("\n\n")[:2]

    await game.upload(MORNING)
    body(await put(game, fr=po({"You wake.": "Réveil.", "You wash.": "Toilete."})))
    found = body(await game.http.get(f"{STORY}/differences?from=1"))
    assert found["hunks"] == []
    assert any('msgstr "Réveil."' in hunk["added"] for hunk in found["translations"]["fr"])

    mended = po({"You oversleep.": "Trop tard.", "You wash.": "Toilette."})
    body(await put(game, story=DRAFT, fr=mended, de=FRENCH))
    assert (await restore(2))["languages"] == ["en", "de", "fr"]
    assert await in_french() == ["Réveil.", "Toilette."]
    assert (await restore(1))["languages"] == ["en", "de", "fr"]
    assert await in_french() == ["Réveil.", "Toilette."]

    # With the same text, only the old translation can be what is wanted.
    assert (await restore(2))["languages"] == ["en", "de", "fr"]
    assert await in_french() == ["Réveil.", "Toilete."]


async def test_a_translated_example_stays_private_and_outlives_a_restart(tmp_path, monkeypatch):
    example = tmp_path / "morning.yaml"
    example.write_text(MORNING + "public: true\n")
    monkeypatch.setattr(wiring, "bundled_stories", lambda: {"morning": example})
    settings = Settings(data_dir=tmp_path, api_key="a-key")
    for tag in ("de", "fr"):
        async with wiring.embedded(settings, examples=True) as up, Game(up.url, "a-key") as game:
            story = body(await put(game, **{tag: FRENCH}))
    assert (story["languages"], story["public"]) == (["en", "de", "fr"], False)


async def test_the_check_of_a_next_version_says_what_polish_will(game):
    body(await game.http.post("/v1/stories?review=true&wait=true", content=MORNING))
    body(await decide(game, summaries={"eat": "You feast.", "wash": "You splash."}))
    body(await put(game, fr=FRENCH))

    async def checked(text, **params):
        return body(await game.http.post("/v1/drafts/check", content=text, params=params))

    def said(reply):
        return [(each["message"], each["line"]) for each in reply["diagnostics"]]

    reworded = MORNING.replace("You wake.", "You stir.").replace("You eat.", "You dine.")
    renamed = reworded.replace("wash,", "rinse,")
    for text, codes in ((reworded, {"FW304", "FW603"}), (renamed, {"FW305"})):
        found = await checked(text, story="morning")
        assert said(found) == said(body(await put(game, story=text)))
        assert found["playbook"] and codes == {each["code"] for each in found["diagnostics"]}
    assert await checked(reworded, story="deleted") == await checked(reworded)
