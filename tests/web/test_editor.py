"""The studio's editor: typing, undo, names across files, and the plain text area."""

from playwright.async_api import expect

from tests.support.game import body
from tests.web.pages import (
    assert_fits,
    choose,
    editor,
    expect_written,
    follow,
    press,
    put_cursor,
    selected,
    told,
    turns,
    write,
    written,
)

MAIN = """\
# title: The Cellar
INCLUDE below.ink
VAR lit = false
The cellar door is ajar.
* [Go down] -> cellar
* [Leave] -> END
"""
BELOW = """\
=== cellar ===
The cellar is dark.
{lit:
You see a barrel.
}
+ [Shout] -> cellar
"""
INN = """\
title: The Inn
beats:
  - id: bar
    text: The landlord looks up.
    options:
      - choice: Order ale
        text: It is flat."""


async def rename(page, name):
    await page.keyboard.press("F2")
    await page.get_by_label("New name").fill(name)
    await page.keyboard.press("Enter")


async def test_ink_in_two_files_is_written_renamed_mended_and_played(game, visit):
    page = await visit(f"{game.url}/studio#/new", expecting=["422"])
    verdict, files = page.get_by_label("What polish says"), page.get_by_label("File", exact=True)
    await press(page, "Write in ink")
    await expect(files).to_contain_text("main.ink")
    await expect(verdict).to_contain_text("No faults found")
    await write(page, MAIN)
    await press(page, "Add a file")
    await page.get_by_label("Its path").fill("below.ink")
    await page.keyboard.press("Enter")
    await editor(page).press_sequentially(BELOW)
    await expect(verdict).to_contain_text("FW501")
    await expect(page.locator(".cm-unread")).to_have_text("You see a barrel.")
    await expect(editor(page)).to_be_focused()

    await put_cursor(page, "-> cel")
    await rename(page, "lit")
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("lit")
    await page.get_by_label("New name").fill("vault")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    renamed = BELOW.replace("= cellar", "= vault").replace("-> cellar", "-> vault")
    assert await written(page) == renamed
    await page.keyboard.press("Shift+F12")
    await press(page.get_by_role("navigation", name="Uses of vault"), "5: * [Go down] -> vault")
    assert await written(page) == MAIN.replace("-> cellar", "-> vault")
    await page.keyboard.press("Control+z")
    assert await written(page) == MAIN
    await page.keyboard.press("Control+y")
    await put_cursor(page, "-> v")
    await page.keyboard.press("F12")
    await expect_written(page, renamed)
    assert await selected(page) == "vault"

    await page.keyboard.press("Control+End")
    await page.keyboard.type("* [Climb out] -> END\n* [Strike a match]\n~ lit = true\n-> va")
    await expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("vault")
    await page.wait_for_timeout(100)  # For so long, a key is taken not to be meant for the list.
    await page.keyboard.press("Tab")
    await expect(verdict).to_contain_text("No faults found")
    await expect(page.locator(".cm-unread, .cm-lintRange")).to_have_count(0)
    await put_cursor(page, "a match]")
    await page.keyboard.press("Control+Shift+BracketLeft")
    await expect(page.locator(".cm-line").last).to_have_text("* [Strike a match]…")
    await put_cursor(page, "is dark.")
    await page.keyboard.press("Control+/")
    await expect(editor(page)).to_contain_text("// The cellar is dark.")
    await page.keyboard.press("Control+s")
    await press(page, "Play")
    await told(page, 1)
    await choose(page, "Go down", "Strike a match")
    await expect(turns(page).last).to_contain_text("You see a barrel.")
    await choose(page, "Climb out")
    await expect(page.get_by_role("region", name="The end")).to_be_visible()


async def test_the_keys_of_an_editor_work_and_no_indent_changes_a_meaning(game, visit):
    page = await visit(f"{game.url}/studio#/new")
    keys = page.keyboard
    await write(page, INN)
    await keys.type("\n- id: song\ntext: |\n- Sing:\n- no.")
    options = f"{INN}\n      - id: song\n        text: |\n          - Sing:\n          - no."
    assert await written(page) == options
    await keys.press("Enter")
    for _ in range(4):
        await keys.press("Backspace")
    await keys.type("- id: bed\nwith:\n- cat\n- dog")
    story = f"{options}\n  - id: bed\n    with:\n      - cat\n      - dog"
    assert await written(page) == story

    async def after(*pressed):
        for key in pressed:
            await keys.press(key)
        return await written(page)

    assert (await after("Alt+ArrowUp")).endswith("- dog\n      - cat")
    assert (await after("Tab")).endswith("\n        - dog\n      - cat")
    assert (await after("Shift+Tab", "Control+/")).endswith("\n      # - dog\n      - cat")
    assert await after(*["Control+z"] * 4) == story
    await put_cursor(page, "- no.\n")
    assert await after("Enter") == story.replace("- no.\n", "- no.\n\n")

    await keys.press("Control+f")
    await keys.type("landlord")
    await page.get_by_role("textbox", name="Replace").press_sequentially("landlady")
    await press(page, "replace all")
    await expect(editor(page)).to_contain_text("The landlady looks up.")
    await put_cursor(page, "options:")
    await keys.press("Control+Shift+BracketLeft")
    await expect(editor(page)).not_to_contain_text("Order ale")
    await press(page, "Outline")
    await press(page.get_by_role("navigation", name="Outline"), "song")
    await expect(editor(page)).to_contain_text("Order ale")
    assert await selected(page) == "song"
    await after("Escape", "Tab")
    await expect(editor(page)).not_to_be_focused()

    await write(page, f"{INN} {'And on. ' * 40}")
    lefts = await page.locator(".cm-line").last.evaluate("""line => {
      const words = new Range();
      words.selectNodeContents(line);
      words.setStart(line.firstChild, 8);
      const rows = Map.groupBy(words.getClientRects(), ({ top }) => top).values();
      return [...rows].map((boxes) => Math.round(boxes[0].left));
    }""")
    assert len(lefts) > 2 and len(set(lefts)) == 1


async def test_undo_is_by_word_and_outlasts_the_map_and_no_change_makes_no_version(game, visit):
    notes = "".join(f"# Note {n}\n" for n in range(120))
    text = f"{notes}{INN}\n  - {{text: You sleep.}}\n{notes}"
    story = await game.upload(text)
    page = await visit(f"{game.url}/studio#/stories/{story}/source")
    await expect(page.get_by_text("It is proved")).to_be_visible()
    await put_cursor(page, "It is flat.")
    await page.keyboard.type(" And warm")
    scroller = page.locator(".cm-scroller")
    scrolled = await scroller.evaluate("element => element.scrollTop")
    await follow(page, "Map")
    await expect(editor(page)).to_have_count(0)
    await follow(page, "Source")
    await expect(editor(page)).to_be_focused()
    await expect(scroller).to_have_js_property("scrollTop", scrolled)
    assert scrolled > 1000
    await page.keyboard.type(" too")
    assert await written(page) == text.replace("flat.", "flat. And warm too")
    for _ in range(2):
        await page.keyboard.press("Control+z")
    assert await written(page) == text.replace("flat.", "flat. And")

    # Far more steps than CodeMirror keeps by default.
    await editor(page).evaluate("""async (content) => {
      const { EditorView } = await import("/web/bundled/codemirror.js");
      const view = EditorView.findFromDOM(content);
      for (let n = 0; n < 150; n++) view.dispatch(view.state.replaceSelection(" a"));
      const undo = { key: "z", ctrlKey: true };
      for (let n = 0; n < 151; n++) content.dispatchEvent(new KeyboardEvent("keydown", undo));
    }""")
    assert await written(page) == text

    await page.keyboard.press("Control+s")
    await expect(page.get_by_text("Nothing has changed since version 1.")).to_be_visible()
    await expect(page.get_by_text("Edits not yet polished")).to_be_hidden()
    await page.keyboard.type(" Ugh.")
    await page.keyboard.press("Control+s")
    await expect(page.get_by_text("It is proved")).to_be_visible()
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_text("Nothing has changed since version 2.")).to_be_visible()
    assert body(await game.http.get(f"/v1/stories/{story}"))["version"] == 2

    await page.set_viewport_size({"width": 1366, "height": 650})
    await write(page, INN + "".join(f"\n  - {{text: No., after: [x{n}]}}" for n in range(6)))
    await expect(page.get_by_label("What polish says")).to_contain_text("6 errors")
    assert (await page.locator(".preview .page").bounding_box())["height"] > 280
    await expect(page.locator(".cm-line").last).to_be_in_viewport(ratio=0.9)


async def test_with_no_bundles_a_text_area_says_why_and_still_renames(game, visit):
    page = await visit(f"{game.url}/studio", expecting=["404"])
    await page.route("**/bundled/*", lambda route: route.fulfill(status=404))
    await page.goto(f"{game.url}/studio#/new")
    await page.reload()
    await expect(page.get_by_role("note")).to_contain_text("without Node.js")
    story = INN + "\n  - {id: bed, text: You sleep by the bar., after: [bar, cot]}"
    await editor(page).fill(story)
    await press(page, "Line 8")
    await page.keyboard.type("bar")
    await expect(editor(page)).to_have_value(story.replace("cot", "bar"))
    await rename(page, "taproom")
    await expect(editor(page)).to_have_value(
        story.replace("id: bar", "id: taproom").replace("bar, cot", "taproom, taproom")
    )
    await expect(turns(page)).to_contain_text("The landlord looks up.")
    await page.set_viewport_size({"width": 360, "height": 700})
    await assert_fits(page)
