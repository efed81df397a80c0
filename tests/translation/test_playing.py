"""A translated story, played over HTTP."""

import json
from random import Random

import pytest

from tests.support.game import Play, body, prose, refused
from tests.translation.translator import INN, WORDS, catalogue, english_in

FR, AR = WORDS["fr"], WORDS["ar"]


async def upload(game, story=INN, replacing="", **translations):
    files = {"story": story.read_bytes() if story is INN else story} if story else {}
    method, path = ("PUT", f"/v1/stories/{replacing}") if replacing else ("POST", "/v1/stories")
    return await game.http.request(method, f"{path}?wait=true", files=files | translations)


async def start(game, language="fr"):
    story = body(await upload(game, fr=catalogue("fr"), ar=catalogue("ar")))
    return await game.start(story["id"], language=language)


def read_by_the_player(turn):
    return [
        prose(turn),
        turn["action"]["text"],
        *(choice["label"] for choice in turn["choices"]),
        *(each[part] for each in turn["clickables"] for part in ("text", "speaks")),
        *(each["label"] for each in turn["shown"]),
        *(
            each.get("names", {}).get(word, word)
            for each in turn["shown"]
            for word in (each["value"], each["was"])
            if isinstance(word, str)
        ),
        turn["ending"]["title"] if turn["ending"] else "",
    ]


@pytest.mark.parametrize("language", ["fr", "ar"])
async def test_it_is_played_by_choices_with_no_english_on_the_way(game, language):
    story = body(await upload(game, **{language: catalogue(language)}))
    assert story["diagnostics"] == []
    original = await game.start(story["id"])
    translated = (await game.start(story["id"], language=language)).as_player()
    chance, openings, read = Random(1), (original.turn, translated.turn), []
    for round_number in range(6):
        await original.rewind(openings[0])
        read += read_by_the_player(await translated.rewind(openings[1]))
        while offered := [each["id"] for each in original.turn["choices"]]:
            assert [each["id"] for each in translated.turn["choices"]] == offered
            await original.choose(which := chance.randrange(len(offered)) if round_number else 0)
            read += read_by_the_player(await translated.choose(which))
    world = await translated.world()
    for entity in (*world["characters"], *world["locations"], *world["objects"]):
        read += [entity["name"], entity["description"], *entity["details"].values()]
    page, never_shown = (await translated.get("/words"))["words"], ("unproved", "turn.set")
    read += (text for key, text in page.items() if not any(each in key for each in never_shown))
    lead_ins = [e["data"] for e in await translated.events() if e["type"] == "turn.chunk"]
    read += (each["text"] for each in lead_ins)

    assert any(each.get("pending") for each in lead_ins)
    assert english_in(" ".join(read)) == []
    assert english_in(prose(original.turn))
    words = WORDS[language]
    recalled = words["Your choice stays with you: “{choice}”."]
    for line in (
        recalled.format(choice=words["Sleep on straw"]),
        words["You are {mood} now."].format(mood=words["angry"]),
        *map(words.get, ["Continue", "The fire dries you.", "A bell tolls outside.", "Morning"]),
    ):
        assert any(line in each for each in read), line


async def test_a_story_lists_its_languages_and_starts_in_the_nearest(game):
    public = INN.read_bytes() + b"public: true\n"
    story = body(await upload(game, public, fr=catalogue("fr"), pt_br=b'msgid ""\nmsgstr ""\n'))
    titles = {"en": "The Salt Inn", "fr": "L'Auberge du Sel", "pt-BR": "The Salt Inn"}
    (listed,) = body(await game.http.get("/about"))["public_stories"]
    for each in (story, listed):
        assert (each["languages"], each["titles"]) == (["en", "fr", "pt-BR"], titles)
    for asked, given in {None: "en", "en-US": "en", "FR_ca": "fr", "pt": "pt-BR"}.items():
        info = await (await game.start(story["id"], language=asked)).get()
        assert (info["language"], info["title"]) == (given, titles[given])
    asked = await game.http.post(
        "/v1/playthroughs", json={"story_id": story["id"], "language": "de"}
    )
    assert "only in: en, fr, pt-BR" in refused(asked, 422, "unknown_language")


async def test_a_missing_line_is_reported_and_told_in_the_original(game):
    story = body(
        await upload(game, fr=catalogue("fr", {"The innkeeper looks up.": "", "Undo": ""}))
    )
    first, second = story["diagnostics"]
    assert {(each["code"], each["file"]) for each in (first, second)} == {("FW603", "story.fr.po")}
    assert '"The innkeeper looks up."' in first["message"]
    play = await game.start(story["id"], language="fr")
    assert prose(play.turn) == "La pluie vous pousse vers la porte.\n\nThe innkeeper looks up."
    words = (await play.get("/words"))["words"]
    assert (words["tools.undo"], words["ending.name"]) == ("Undo", "Fin")


async def test_a_broken_placeholder_refuses_the_upload_with_its_line(game):
    po = catalogue("fr", {"You are {mood} now.": "Vous voilà {humeur}."})
    (fault,) = body(await upload(game, fr=po), 422)["diagnostics"]
    assert (fault["code"], fault["file"], fault["language"]) == ("FW602", "story.fr.po", "fr")
    assert "{humeur}" in po.decode().split("\n")[fault["line"] - 1]
    assert body(await game.http.get("/v1/stories"))["stories"] == []


async def test_a_new_version_keeps_what_is_not_sent_again(game):
    fr, key = catalogue("fr"), body(await upload(game, fr=catalogue("fr")))["id"]

    async def stored(**asked):
        return await game.http.get(f"/v1/stories/{key}/source", params=asked)

    edited = INN.read_bytes() + b"# Edited\n"
    await game.upload(edited, replacing=key)
    assert body(await upload(game, None, key, ar=catalogue("ar")))["translations"] == ["ar", "fr"]
    assert ((await stored()).content, (await stored(language="fr")).content) == (edited, fr)
    assert body(await upload(game, None, key, fr=b""))["languages"] == ["en", "ar"]
    refused(await stored(language="fr"), 404, "unknown_translation")
    restored = body(await game.http.post(f"/v1/stories/{key}/versions/1/restore?wait=true"))
    assert restored["languages"] == ["en", "ar", "fr"]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([("fr", b"x")], 'no part named "story"'),
        ([("story", b"x"), ("French", b"x")], 'not "French"'),
        ([("story", b"x"), ("fr", b"x"), ("FR", b"x")], 'two parts for "fr"'),
    ],
)
async def test_a_form_that_is_amiss_is_refused_with_the_cause(game, parts, cause):
    assert cause in refused(
        await game.http.post("/v1/stories", files=parts), 422, "invalid_request"
    )


async def test_a_part_with_no_file_name_is_read_in_its_own_charset(game):
    po = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=CP1251\\n"\n\n'
    po += 'msgctxt "title"\nmsgid "The Salt Inn"\nmsgstr "Соляной трактир"\n'
    sent = {"ru": (None, po.encode("cp1251")), "sr@latin": (None, b'msgid ""\nmsgstr ""\n')}
    story = body(await upload(game, **sent))
    assert (story["titles"]["ru"], story["translations"]) == ("Соляной трактир", ["ru", "sr-Latn"])
    undeclared = po.partition("\n\n")[2].encode("cp1251")
    (fault,) = body(await upload(game, ru=(None, undeclared)), 422)["diagnostics"]
    assert (fault["code"], fault["line"]) == ("FW001", 3)


async def test_names_and_commands_in_the_language_reach_canon(game):
    play = await start(game)
    assert [each["speaks"] for each in play.turn["clickables"]] == ["Regarder l'aubergiste."]
    described = "Une femme forte aux mains farineuses. Yeux : gris."
    assert prose(await play.click(play.turn["clickables"][0]["text"])) == described
    assert prose(await play.say("Regarde la patronne")) == described
    assert prose(await play.say("prends la cle")) == "Vous prenez la clé de cuivre."
    assert (await play.entity("key"))["holder_id"] == "you"
    carried = "Vous portez la pièce d'argent et la clé de cuivre."
    assert prose(await play.say("inventaire")) == carried
    assert (await play.get("/world/la patronne/history"))["entity_id"] == "host"
    assert prose(await play.say("Hurle !")) == "Vous voilà en colère."
    assert prose(await play.say("aller au comptoir")) == "Les bouteilles brillent."
    assert play.turn["choices"][0]["label"] == "Boire (2 sous)"
    assert (await play.choose())["choices"][0]["label"] == "Boire (1 sou)"
    for text in ("Une guivre !", "Un dragon !"):
        said = await play.request("POST", "/turns", {"kind": "text", "text": text})
        refused(said, 422, "content_blocked")


async def test_arabic_is_typed_with_its_own_digits_and_prefixes(game):
    play = await start(game, "ar")
    assert prose(await play.say("خذ المفتاح")) == "تأخذ المفتاح النحاسي."
    assert prose(await play.say("افحص للمضيفة")).startswith(AR["A broad woman with floury hands."])
    assert prose(await play.say("١")) == AR["Bottles gleam."]


async def test_a_player_is_shown_no_secret_and_nothing_ahead(game):
    play = (await start(game)).as_player()
    await play.say("regarde la patronne")
    seen = [await play.get(path) for path in ("", "/words", "/world", "/turns")]
    text = json.dumps([*seen, await play.events()], ensure_ascii=False)
    assert FR["A broad woman with floury hands."] in text
    for line in ("She sank the ferry.", "the drowned pilot", "Morning", "angry", "manner"):
        assert FR[line] not in text


async def test_the_language_lasts_through_retry_fork_and_a_save(game, launch):
    play = await start(game)
    assert prose(await play.retry()).startswith(FR["Rain drives you to the door."])
    fork = await play.fork(await play.choose("Crier"))
    assert prose(await fork.choose("Aller au comptoir")) == FR["Bottles gleam."]
    other = await launch()
    save = (await fork.request("GET", "/export")).content
    ticket = body(await other.http.post("/v1/playthroughs/import", content=save))
    moved = Play(other, ticket["id"])
    info = await moved.get()
    assert (info["language"], info["title"]) == ("fr", FR["The Salt Inn"])
    moved.turn = info["head"]
    assert prose(await moved.choose()) == FR["It burns."]
    assert (await moved.entity("host"))["name"] == "l'aubergiste"


async def test_an_upgrade_brings_the_translators_corrections_and_never_changes_language(game):
    play = await start(game)
    key, english = "the-salt-inn", await game.start("the-salt-inn")
    mended = catalogue("fr", {"the innkeeper": "l'hôtesse", "Bottles gleam.": "Ça brille."})
    body(await upload(game, None, key, fr=mended))
    play.turn = (await play.post("/upgrade"))["head"]
    assert (await play.entity("host"))["name"] == "l'hôtesse"
    assert prose(await play.choose("Aller au comptoir")) == "Ça brille."
    body(await upload(game, None, key, fr=b""))
    assert "not in French" in refused(await play.request("POST", "/upgrade"), 409, "incompatible")
    assert prose(await play.choose()) == FR["It burns."]
    assert (await english.post("/upgrade"))["story_version"] == 3


async def test_the_model_is_told_the_language_and_the_story_in_it(launch, scripted_model):
    game = await launch(scripted_model.settings(), prefetch=0)
    play = await start(game)
    assert "Write in English." in scripted_model.requests[0].text
    await play.settled()
    scripted_model.requests.clear()
    await play.say("Je danse avec la patronne")
    await play.settled()
    told = next(
        each.text for each in scripted_model.requests if "You are the narrator" in each.text
    )
    assert "Language: French" in told
    assert FR["She avoids the river."] in told
    assert "innkeeper" not in told
    read = next(each.text for each in scripted_model.requests if "keep the records" in each.text)
    assert "in French" in read


async def test_commands_in_the_language_keep_to_the_authors_ways(game):
    words = {"go to {place}": "va à {place}", "back": "retour", "the yard": "la cour"}
    story = body(await upload(game, fr=catalogue("fr", words)))
    play = await game.start(story["id"], language="fr")
    await play.choose("Aller au comptoir")
    turn = await play.say("va à la cour")
    assert play.turn["choices"][-1]["label"] in prose(turn) and not turn["options"]
    assert (await play.entity("you"))["location_id"] == "hall"
    assert (await play.say("retour"))["options"] == ["away"]
