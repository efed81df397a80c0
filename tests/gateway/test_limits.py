import asyncio

import pytest

from tests.support.game import FERRY, Game, body, refused


@pytest.mark.parametrize(
    ("path", "mebibytes"),
    [("/v1/stories", 8), ("/v1/playthroughs/import", 256), ("/v1/playthroughs", 2)],
)
async def test_an_oversized_body_is_refused_before_it_is_sent(game, path, mebibytes):
    reader, writer = await asyncio.open_connection(*game.url.removeprefix("http://").split(":"))
    length = (mebibytes << 20) + 1
    writer.write(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
    )
    answer = (await reader.readuntil(b"MiB")).decode()
    writer.close()
    assert answer.startswith("HTTP/1.1 413")
    assert answer.endswith(f"at most {mebibytes} MiB")


@pytest.mark.parametrize("path", ["/v1/stories", "/v1/playthroughs"])
async def test_a_body_of_unstated_length_is_cut_off_while_it_is_read(game, path):
    async def too_much():
        for _ in range(9):
            yield b" " * (1 << 20)

    refused(await game.http.post(path, content=too_much()), 413, "too_large")


async def test_a_scene_has_a_limit(game):
    play = await game.start(await game.upload(FERRY))
    too_long = await play.request("POST", "/scenes", {"text": "a" * 100_001})
    assert "100000" in refused(too_long, 422, "invalid_request")


@pytest.mark.parametrize(
    "content",
    [b"{", b"\xff\xfe", b"[" * 100_000, rb'{"story_id": "\ud800"}', rb'{"\ud800": 1}', b""],
)
async def test_a_body_that_is_not_json_text_gets_a_problem(game, content):
    assert body(await game.http.post("/v1/playthroughs", content=content), 400, 422)["code"]


async def test_json_is_read_whatever_its_content_type_says(game):
    sent = f'{{"story_id": "{await game.upload(FERRY)}", "owner": 7}}'
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body(await game.http.post("/v1/playthroughs", content=sent, headers=form), 202)
    assert body(await game.http.get("/v1/playthroughs?owner=7"))["playthroughs"]


async def test_under_overload_the_gateway_says_when_to_come_back(launch):
    game = await launch(max_requests=1)
    play = await game.start(await game.upload(FERRY))
    async with play.listening():
        response = await play.request("GET")
        refused(response, 503, "overloaded")
        assert response.headers["retry-after"]
        body(await game.http.get("/healthz"))


async def test_probes_and_metrics_need_no_credential(launch):
    game = await launch(api_key="the-key")
    await game.start(await game.upload(FERRY))
    async with Game(game.url) as monitor:
        checks = body(await monitor.http.get("/readyz"))["checks"]
        assert checks == {"bus": True, "stream": True, "database": True}
        assert (
            'fablewire_turns_total{outcome="complete"}' in (await monitor.http.get("/metrics")).text
        )
        await game.wires.bus.close()
        assert body(await monitor.http.get("/readyz"), 503)["checks"]["bus"] is False
