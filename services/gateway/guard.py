"""What is checked before a request reaches a route: where it comes from, its size, and the load."""

import re
import time
from ipaddress import ip_address
from typing import Final
from urllib.parse import urlsplit

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fablewire.gateway.problems import respond
from fablewire.shared.api.requests import SAVE_BYTES
from fablewire.shared.api.routes import PLAYBOOK_BYTES
from fablewire.shared.api.sources import TRANSLATIONS_BYTES
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.errors import Refusal
from fablewire.shared.process.logs import traced
from fablewire.shared.process.open_files import OpenFiles
from fablewire.shared.settings import Settings

log = structlog.get_logger()

_QUIET_SECONDS: Final = 10
_BODY: Final = ("A request", 2 << 20)
_UPLOADS: Final = (
    (re.compile(r"/v1/stories(/[^/]+(/differences|/merge)?)?"), ("A story", STORY_BYTES)),
    (re.compile(r"/v1/drafts/check"), ("A story", STORY_BYTES)),
    (re.compile(r"/v1/drafts/assist"), ("A story, as JSON,", 2 * STORY_BYTES)),
    (re.compile(r"/v1/drafts/route"), ("A playbook", PLAYBOOK_BYTES)),
    (re.compile(r"/v1/playthroughs/import"), ("A save", SAVE_BYTES)),
)
_FORWARDING: Final = re.compile(
    r"via|cdn-loop|.*forwarded.*|.*(-|client)(ip|ipv[46]|addr|address)"
    r"|(cf|cloudfront|tailscale|x-arr|x-envoy|x-original)-.*"
)
"""The names of the headers by which proxies, tunnels and CDNs say that they passed a request on."""


def sign_of_a_proxy(scope: Scope) -> str | None:
    names = (name.decode("latin-1") for name, _ in scope["headers"])
    if named := next(filter(_FORWARDING.fullmatch, names), None):
        return f"it has the header {named}"
    # With a bare `proxy_pass`, nginx adds no header and rewrites Host. Most releases speak 1.0.
    return "it is in HTTP/1.0" if scope.get("http_version") == "1.0" else None


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._in_hand = 0
        self._files = OpenFiles()
        self._quiet_until = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        what, limit = next((u for path, u in _UPLOADS if path.fullmatch(scope["path"])), _BODY)
        if what == "A story" and headers.get("content-type", "").startswith("multipart/"):
            what, limit = "A story with its translations", STORY_BYTES + TRANSLATIONS_BYTES
        too_large = Refusal(413, "too_large", f"{what} may be at most {limit >> 20} MiB.")
        declared = headers.get("content-length", "")
        refusal = self._refusal(scope, headers)
        if refusal is None and declared.isdecimal() and int(declared) > limit:
            refusal = too_large
        if refusal:
            response = respond(refusal)
            if response.status_code == 503:
                # An idle connection would go on holding a file.
                response.headers["connection"] = "close"
            await response(scope, receive, send)
            return

        # Every body is JSON or an upload, whatever `curl -d` or a game engine calls it.
        headers["content-type"] = "application/json"
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        with traced(headers.get("traceparent"), service="gateway") as trace_id:

            async def send_with_trace(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message)["x-trace-id"] = trace_id
                await send(message)

            self._in_hand += 1
            try:
                await self._app(scope, receive_within_limit, send_with_trace)
            finally:
                self._in_hand -= 1

    def _refusal(self, scope: Scope, headers: Headers) -> Refusal | None:
        if self._settings.api_key is None and (foreign := self._foreign(scope, headers)):
            detail = f"With no API key set, this server does not answer {foreign}."
            return Refusal(403, "foreign_origin", detail)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return Refusal(422, "invalid_request", "The address holds a NUL character.")
        return self._overload() if scope["path"].startswith("/v1/") else None

    def _overload(self) -> Refusal | None:
        if self._in_hand >= self._settings.max_requests:
            limit, remedy = f"{self._in_hand} requests in hand", "FABLEWIRE_MAX_REQUESTS"
        elif files := self._files.limit_if_near():
            limit, remedy = f"{files} open files nearly in use", "ulimit -n"
        else:
            return None
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
            log.warning(f"refusing requests, with the limit of {limit}: raise {remedy}")
        return Refusal(503, "overloaded", f"This gateway has its limit of {limit}.", retry_after=2)

    def _foreign(self, scope: Scope, headers: Headers) -> str | None:
        """Whoever can reach a proxy, and any page in the author's browser, would be the author."""
        if sign := sign_of_a_proxy(scope):
            return f"a forwarded request ({sign}). Set FABLEWIRE_API_KEY"
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            if not is_loopback(urlsplit(f"//{host}").hostname):
                return "that Host"
            if (
                origin
                and urlsplit(origin).netloc != host
                and origin not in self._settings.cors_origins
            ):
                return "that Origin"
        except ValueError:
            return "a malformed Host or Origin"
        return None
