"""What a person does on the pages, by the names that a screen reader would give them."""

from playwright.async_api import expect

from tests.support.game import eventually
from tests.support.model import plain_script

# CodeMirror draws only the lines that are in sight, so its text is asked of it.
_WITH_VIEW = """async (content, given) => {
  const { EditorView } = await import("/web/bundled/codemirror.js");
  const view = EditorView.findFromDOM(content);
  const [text, { from, to }] = [view.state.doc.toString(), view.state.selection.main];
  %s;
}"""
_PASTE = """const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", given);
  view.focus();
  view.dispatch({ selection: { anchor: 0, head: text.length } });
  content.dispatchEvent(new ClipboardEvent("paste", { clipboardData }))"""


def press(page, name):
    return page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    return page.get_by_role("link", name=name, exact=True).click()


def turns(page):
    return page.get_by_role("article")


def choices(page):
    return page.get_by_role("list", name="Choices").get_by_role("button")


async def choose(page, *labels):
    for label in labels:
        await choices(page).filter(has_text=label).click()


async def told(page, number):
    """The turn of this number, once it is whole and is the last."""
    turn = turns(page).last
    await expect(turn).to_have_accessible_name(f"Turn {number}")
    await expect(turn).to_have_attribute("aria-busy", "false")
    return turn


async def seen(page):
    """Waits out the moment in which a new offer cannot be taken. A click does so by itself."""
    await expect(page.locator(".fresh")).to_have_count(0)


async def press_key(page, key):
    await seen(page)
    await page.keyboard.press(key)


async def begin(page, title):
    await press(page, f"Begin {title}")
    return await told(page, 1)


async def say(page, words):
    line = page.get_by_label("Say or do something")
    await line.fill(words)
    await line.press("Enter")


def editor(page):
    return page.get_by_role("textbox", name="Story file")


def write(page, text):
    """Pastes over the whole of the file that the studio shows."""
    return editor(page).evaluate(_WITH_VIEW % _PASTE, text)


def written(page):
    return editor(page).evaluate(_WITH_VIEW % "return text")


async def expect_written(page, text):
    async def is_written():
        return await written(page) == text

    await eventually(is_written)


def selected(page):
    return editor(page).evaluate(_WITH_VIEW % "return text.slice(from, to)")


def put_cursor(page, after):
    move = """if (!text.includes(given)) throw new Error(`The text lacks ${given}`);
      view.focus();
      const anchor = text.indexOf(given) + given.length;
      view.dispatch({ selection: { anchor }, scrollIntoView: true })"""
    return editor(page).evaluate(_WITH_VIEW % move, after)


def playthrough_id(page):
    return page.url.rpartition("/")[2]


async def assert_fits(page):
    """Nothing is so wide that the page scrolls sideways."""
    excess = await page.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert excess <= 0, f"{page.url} is {excess} pixels too wide"


def narrating(*replies):
    """A script that gives these to the narrator in turn, and nothing of note to anyone else."""
    waiting = list(replies)
    return lambda request: plain_script(request) if request.wants_json else waiting.pop(0)
