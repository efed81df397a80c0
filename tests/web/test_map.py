"""The map against the play rule itself, on every story that there is."""

import asyncio
import random
from itertools import pairwise

from playwright.async_api import expect

from fablewire.shared.plot.playbook import Playbook
from tests.support.game import FERRY
from tests.support.market import ERRAND, MARKET
from tests.support.reading import read_along
from tests.support.rounds import rounds
from tests.web.pages import press

OVERLAPS = """() => {
    const boxes = [...document.querySelectorAll(".chart > :not(svg)")]
        .map((each) => [each.getBoundingClientRect(), each.textContent]);
    return boxes.flatMap(([a, one], n) => boxes.slice(0, n)
        .filter(([b]) => a.left < b.right && b.left < a.right)
        .filter(([b]) => a.top < b.bottom && b.top < a.bottom)
        .map(([, other]) => `${one} is drawn over ${other}`));
}"""
LAYOUT = """async (graph) =>
    (await import("./web/studio/layout.js")).layout(graph, new AbortController().signal)"""
WALKS = """async ([playbook, routes]) => {
    const plot = new (await import("./web/rule.js")).Plot(playbook);
    const { OPENING, walk } = await import("./web/studio/routes/steps.js");
    const read = (route) => walk(plot, [OPENING, ...route.map((id) => ({ kind: "take", id }))])
        .flatMap(({ game }) => game.told.filter(({ kind }) => kind === "passage"))
        .map(({ id }) => id);
    return routes.map(read);
}"""


async def check_maps(game, page, files, is_plain=False):
    assert files
    for file in files:
        story = await game.upload(file, accept_splits=True)
        reply = await game.http.get(f"/v1/stories/{story}/playbook")
        playbook = Playbook.from_bytes(reply.content)
        routes, wanted = zip(
            *(read_along(playbook, random.Random(seed).choice) for seed in range(30)), strict=True
        )
        assert await page.evaluate(WALKS, [reply.json(), routes]) == list(wanted), file.name

        await page.goto(f"{game.url}/studio#/")
        await page.locator(f'a[href="#/stories/{story}"]').click()
        places = [each for each in playbook.passages if not (each.variant_of or each.precedes)]
        await expect(page.locator(".card")).to_have_count(len(places))
        await expect(page.locator(".lines path")).to_have_count(len(playbook.choices))
        assert await page.evaluate(OVERLAPS) == [], file.name
        await expect(page.get_by_text("In plain rows")).to_be_visible(visible=is_plain)


async def test_each_cases_map_follows_the_play_rule_and_overlaps_nowhere(game, visit, cases):
    files = [f for f in sorted((cases / "stories").iterdir()) if not f.name.startswith("refuse-")]
    await check_maps(game, await visit(f"{game.url}/studio"), files[:: rounds(2, full=1)])


async def test_with_no_library_the_map_is_in_plain_rows(game, visit):
    page = await visit(f"{game.url}/studio", expecting=["404"])
    await page.context.route("**/bundled/dagre.js", lambda route: route.fulfill(status=404))
    await check_maps(game, page, [FERRY], is_plain=True)


async def test_a_late_layout_leaves_the_panel_as_the_author_has_it(game, visit):
    page, held = await visit(f"{game.url}/studio"), asyncio.Future()
    await page.context.route("**/bundled/dagre.js", held.set_result)
    await page.goto(f"{game.url}/studio#/stories/{await game.upload(FERRY)}/map")
    await page.get_by_text("Read this route").click()
    await (await held).continue_()
    await expect(page.locator(".chart svg.lines")).to_be_attached()
    await expect(page.locator(".route .reading p").first).to_be_visible()


async def test_a_story_too_long_to_be_laid_out_at_once_is_one_map(game, visit):
    page = await visit(f"{game.url}/studio")
    nodes = [{"width": 100, "height": 40 + n % 3 * 30} for n in range(rounds(151, full=10_001))]
    # Each fifth card leads to the next fifth, and to a spur of four that would end below that one.
    edges = [
        {"from": to - (1 if to % 5 else 5), "to": to, "width": 0, "height": 0}
        for to in range(1, len(nodes))
    ]
    drawn = await page.evaluate(LAYOUT, {"nodes": nodes, "edges": edges})
    boxes = drawn["nodes"]
    assert not drawn["isPlain"] and drawn["width"] < 1500
    for edge, line in zip(edges, drawn["edges"], strict=True):
        start, end = boxes[edge["from"]], boxes[edge["to"]]
        assert start["y"] + start["height"] < end["y"]
        assert [*map(float, line["path"].split()[-2:])] == [end["x"] + 50, end["y"]]
    for one, other in pairwise(sorted(boxes, key=lambda box: (box["y"], box["x"]))):
        assert one["y"] + one["height"] < other["y"] or one["x"] + 100 < other["x"]


async def test_so_does_each_corpus_storys(game, visit, corpus):
    await check_maps(
        game, await visit(f"{game.url}/studio"), sorted((corpus / "stories").iterdir())
    )


async def test_a_route_is_traced_by_hand_and_found_to_a_gated_ending(launch, visit, one_example):
    game = await launch(examples=True)
    page = await visit(game.url)
    await expect(page.get_by_role("button", name="Begin Eleven Minutes Slow")).to_be_visible()
    await page.goto(f"{game.url}/studio#/stories/eleven-minutes-slow/map")
    reply = await game.http.get("/v1/stories/eleven-minutes-slow/playbook")
    playbook = Playbook.from_bytes(reply.content)
    labels = {path.id: path.label for each in playbook.dilemmas for path in each.paths}
    route = page.get_by_role("region", name="Route")
    chart = page.get_by_role("group", name="Map of the passages")
    paths_taken = route.locator("li:has(> .soft) > .taken")

    await press(route, "Look behind the fern")
    # A click gives up the search that the one before it began.
    for number, path in enumerate(("true_time", "spare"), 1):
        await press(chart, labels[path])
        await expect(paths_taken).to_have_count(number)
    (last,) = (each for each in playbook.dilemmas if "remarks" in [p.id for p in each.paths])
    ungated = next(path.label for path in last.paths if not path.requires)
    await press(chart, ungated)
    await press(route, f"Take back: {ungated}")
    await expect(route.locator(".taken").first).to_have_text("Look behind the fern")
    await expect(route.get_by_role("button", name="needs town time")).to_be_disabled()

    # That ending needs the other first choice. The second can stay as it was.
    await press(route, "The Nineteenth House")
    taken = ("town_time", "spare", "remarks")
    await expect(paths_taken).to_have_text([labels[path] for path in taken])
    await expect(page.locator(".card.lit[data-kind=ending]")).to_be_in_viewport()
    await route.get_by_text("Read this route").click()
    await expect(route.locator("[data-passage]").first).to_be_visible()
    shown = await route.locator("[data-passage]").evaluate_all("d => d.map(e => e.dataset.passage)")
    _, read = read_along(
        playbook, lambda offered: next(c for c in offered if {*c.grants} <= {*taken})
    )
    assert shown == read

    await press(route, f"Take back: {labels['spare']}")
    await expect(paths_taken).to_have_text([labels["town_time"]])
    await expect(page.locator(".card.lit[data-kind=ending]")).to_have_count(0)


RETRACED = """async ([playbook, turns]) => {
    const plot = new (await import("./web/rule.js")).Plot(playbook);
    const { retrace, walk } = await import("./web/studio/routes/steps.js");
    const { steps, missed } = retrace(plot, turns, [{ op: "carrying", value: "apple" }]);
    const moves = steps.map(({ move }) => move);
    const ids = (route) => route.map(({ move }) => move.id);
    return [missed, ids(steps).slice(1), ids(walk(plot, moves)).slice(1)];
}"""


async def test_turns_of_several_options_and_of_free_numbers_are_retraced(game, visit):
    play = await game.start(story := await game.upload(MARKET))
    for line in ("give Wick 2 coins", ERRAND, "throw dice and leave", "give Wick the apple"):
        await play.say(line)
    await play.say("sleep")
    await play.choose("Continue")
    playbook = (await game.http.get(f"/v1/stories/{story}/playbook")).json()
    page = await visit(f"{game.url}/studio")
    moves = ["coins", "enter", "bell", "dice", "out", "apple", "feed", "left"]
    assert await page.evaluate(RETRACED, [playbook, await play.transcript()]) == [0, moves, moves]
