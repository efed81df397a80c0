"""The player, and so the JavaScript client, when the page or its connection does not last."""

import re
import threading

from playwright.async_api import expect

from tests.client.relay import HANG_UP, relay_to
from tests.support.game import FERRY, Play
from tests.support.model import Hold, Reply
from tests.web.pages import begin, choices, narrating, playthrough_id, press, say, told, turns

CUT = ["ERR_EMPTY_RESPONSE", "ERR_INCOMPLETE_CHUNKED_ENCODING", "ERR_CONNECTION_RESET"]


def prose(page):
    return turns(page).last.locator(".prose")


async def test_a_reload_in_the_middle_of_a_stream_loses_no_word_and_repeats_none(
    launch, visit, scripted_model
):
    thinking, halfway, before_the_cut, retrying = Hold(), Hold(), Hold(), Hold()
    scripted_model.script = narrating(
        "An oar knocks.",
        Reply(hold=thinking, chunks=["One coin. ", "Two coins. ", halfway, "Three coins."]),
        Reply(chunks=["The boat sinks. ", "All is ", before_the_cut], cut=True),
        Reply(chunks=["The boat holds. ", "It ", retrying, "is a good boat."]),
    )
    game = await launch(scripted_model.settings(prefetch=0))
    await game.upload(FERRY)
    page = await visit(game.url)
    await begin(page, "The Ferry Toll")

    await press(page, "Count out the coins")
    await expect(prose(page)).to_have_text(re.compile("^[^.]+…$"))
    await expect(choices(page)).to_have_count(0)
    thinking.release()
    await expect(prose(page)).to_have_text("One coin. Two coins.")
    await page.reload()
    await expect(prose(page)).to_have_text("One coin. Two coins.")
    await expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    halfway.release()
    await told(page, 2)
    await expect(prose(page)).to_have_text("One coin. Two coins. Three coins.")

    await press(page, "Retry")
    await expect(prose(page)).to_contain_text("The boat sinks.")
    before_the_cut.release()
    await expect(prose(page)).to_have_text(re.compile("^The boat holds[.]"))
    await page.reload()
    await expect(prose(page)).to_have_text(re.compile("^The boat holds[.]"))
    retrying.release()
    await told(page, 2)
    await expect(prose(page)).to_have_text("The boat holds. It is a good boat.")
    await expect(turns(page)).to_have_count(2)


async def test_a_cut_stream_resumes_and_a_lost_reply_is_asked_for_with_the_same_key(
    launch, visit, scripted_model
):
    first, second = Hold(), Hold()
    scripted_model.script = narrating(
        "An oar knocks.",
        Reply(chunks=["One. ", first, "Two. ", "Three. ", second, "Four."]),
        "Nothing stirs.",
        "A heron goes by.",
    )
    game = await launch(scripted_model.settings(prefetch=0))
    await game.upload(FERRY)
    with relay_to(game.url) as relay:
        page = await visit(relay.url, expecting=[*CUT, "503"])
        await begin(page, "The Ferry Toll")
        play = Play(game, playthrough_id(page))

        await say(page, "I count.")
        await expect(prose(page)).to_have_text("One.")
        relay.down = lambda request, data: HANG_UP if b"/events" in request else data
        first.release()
        await expect(page.get_by_text("The connection has dropped")).to_be_visible()
        relay.down = lambda request, data: data
        await expect(prose(page)).to_have_text("One. Two. Three.")
        await expect(page.get_by_text("The connection has dropped")).to_be_hidden()

        # The stream says nothing more, as when Redis is down, so the page has to ask.
        relay.down = lambda request, data: b"" if b"/events" in request else data
        second.release()
        await told(page, 2)
        await expect(prose(page)).to_have_text("One. Two. Three. Four.")

        relay.down = lambda request, data: data
        await page.reload()
        await told(page, 2)
        lost = threading.Event()

        def spoil_the_first_reply(request, data):
            if lost.is_set() or not request.startswith(b"POST"):
                return data
            lost.set()
            return b"HTTP/1.1 503 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

        relay.requests.clear()
        relay.down = spoil_the_first_reply
        async with page.expect_response(lambda response: response.status == 202):
            await say(page, "I listen.")
        await told(page, 3)
        keys = [re.search(rb"(?i)idempotency-key: (.+)", sent)[1] for sent in relay.sent(b"POST ")]
        assert keys == [keys[0]] * 2
        assert len((await play.get("/tree"))["turns"]) == 3

        # The log is lost, and with it any news of what happens next.
        await game.wires.stream.forget(play.id)
        await play.say("I look up.")
        await expect(await told(page, 4)).to_contain_text("A heron goes by.")
        await page.close()
