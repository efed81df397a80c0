"""A translation in the web build, and in the JavaScript client."""

import pytest
from playwright.async_api import expect

from tests.translation.translator import INN, WORDS, catalogue, english_in, run, translated_in
from tests.web.pages import assert_fits

ALL_WORDS = """() => [
  document.title,
  document.body.innerText,
  ...[...document.querySelectorAll("[aria-label], [title]")].flatMap(
    (each) => [each.ariaLabel, each.title]),
].join(" ")"""
MARKUP = '</script><img src=x onerror="alert(1)"><!--'


def built(story, language):
    page = story.with_name(f"{language}.html")
    run("export", story, "--to", "html", "--language", language, "-o", page)
    return page.as_uri()


@pytest.mark.parametrize(("language", "direction"), [("fr", "ltr"), ("ar", "rtl")])
async def test_it_is_played_to_the_end_with_no_english(visit, tmp_path, language, direction):
    words, story = WORDS[language], translated_in(tmp_path, language)
    page = await visit(built(story, language), offline=True, width=375)
    await expect(page.locator("html")).to_have_attribute("lang", language)
    await expect(page.locator("html")).to_have_attribute("dir", direction)
    read = []
    for place in (1, 0, 0, 0, 0, 1, 0, 0):
        await page.locator(".choice").nth(place).click()
        read.append(await page.evaluate(ALL_WORDS))
    await expect(page.locator(".ending h2")).to_have_text(words["Morning"])
    assert english_in(" ".join(read)) == []
    for line in ("angry", "The fire dries you.", "Continue", "Undo"):
        assert words[line] in " ".join(read)
    await assert_fits(page)


async def test_a_translators_markup_stays_text(visit, tmp_path):
    lines = ("The Salt Inn", "Shout", "Undo", "angry", "Temper", "The innkeeper looks up.")
    story = translated_in(tmp_path)
    story.with_name("inn.fr.po").write_bytes(catalogue("fr", dict.fromkeys(lines, MARKUP)))
    page = await visit(built(story, "fr"), offline=True)
    await page.locator(".choice").filter(has_text=MARKUP).click()
    for place in ("h1", ".undo", ".values", "article:first-child", "article:last-child"):
        await expect(page.locator(place)).to_contain_text(MARKUP)
    assert await page.title() == MARKUP
    assert await page.locator("img").count() == 0


async def test_the_client_uploads_a_translation_and_starts_in_it(game, visit):
    page = await visit(game.url)
    script = """async ([story, fr]) => {
      const client = new (await import("/web/client.js")).Client();
      const { id } = await client.polished(await client.upload(story));
      await client.polished(await client.upload(null, { replacing: id, translations: { fr } }));
      const { language, words } = await (await client.start(id, { language: "fr" })).words();
      return [language, words["tools.undo"], await (await client.source(id, { language })).text()];
    }"""
    po = catalogue("fr").decode()
    assert await page.evaluate(script, [INN.read_text(), po]) == ["fr", "Annuler", po]
