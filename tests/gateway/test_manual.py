"""The manual, as the gateway serves it."""

import re
from urllib.parse import urldefrag, urljoin


async def test_every_link_and_picture_of_the_manual_leads_to_something(game):
    pending, named_by = [first := f"{game.url}/manual/"], {first: ""}
    for address in pending:
        reply = await game.http.get(address, follow_redirects=True)
        assert reply.status_code == 200, f"{named_by[address]} leads to {address}"
        if not reply.url.path.endswith(".md"):
            continue
        assert "<a>" not in reply.text
        for link in re.findall(r'<(?:a|img)[^>]* (?:href|src)="([^"]*)"', reply.text):
            target = urldefrag(urljoin(str(reply.url), link)).url
            if target.startswith(game.url) and target not in named_by:
                named_by[target] = address
                pending.append(target)
    assert {f"{game.url}/manual/{name}" for name in ("CHANGELOG.md", "ink.md")} <= named_by.keys()


async def test_an_address_that_is_nearly_right_leads_to_its_page_and_any_other_to_a_list(game):
    for address in ("translation", "Translation/", "translation.MD"):
        reply = await game.http.get(f"/manual/{address}", follow_redirects=True)
        assert (reply.status_code, reply.url.path) == (200, "/manual/translation.md")
    reply = await game.http.get("/manual", follow_redirects=True)
    assert reply.status_code == 200 and reply.url.path.endswith(".md")

    reply = await game.http.get("/manual/no/<b>such")
    assert (reply.status_code, reply.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "no/&lt;b&gt;such" in reply.text and '<a href="../ink.md">' in reply.text
