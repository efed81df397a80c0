"""The player, the studio and the manual, under a policy that lets no text become code."""

import asyncio
from importlib.resources import files as files_of
from pathlib import Path
from typing import Final

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from fablewire.gateway import manual

_POLICY: Final = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser refuses every way of turning a string into HTML or code. The one policy that may
    # be made gives the address of the map's worker, and nothing else.
    "require-trusted-types-for 'script'",
    "trusted-types layout-worker",
)
_HEADERS: Final = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Asked for afresh each time, so that modules of two releases never meet in one page.
    "Cache-Control": "no-cache",
}
# Python would ask the system, and Windows may call a script plain text, which browsers refuse.
_MEDIA_TYPES: Final = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def router() -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    files = StaticFiles(directory=Path(__file__).parent / "web")
    pictures = StaticFiles(directory=manual.FOLDER / "images")

    words = (files_of("fablewire.shared") / "player_words.json").read_bytes()

    @routes.api_route("/web/words.json", methods=["GET", "HEAD"])
    async def catalogue() -> Response:
        return Response(words, headers=_HEADERS, media_type="application/json")

    @routes.api_route("/web/{name:path}", methods=["GET", "HEAD"])
    async def file(name: str, request: Request) -> Response:
        response = await files.get_response(name, request.scope)
        response.headers.update(_HEADERS)
        media_type = _MEDIA_TYPES.get(Path(name).suffix, "text/plain")
        response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        return response

    @routes.api_route("/", methods=["GET", "HEAD"])
    async def player(request: Request) -> Response:
        return await file("player.html", request)

    @routes.api_route("/studio", methods=["GET", "HEAD"])
    async def studio(request: Request) -> Response:
        return await file("studio.html", request)

    @routes.get("/manual/images/{name}")
    async def picture(name: str, request: Request) -> Response:
        response = await pictures.get_response(name, request.scope)
        response.headers.update(_HEADERS)
        return response

    @routes.get("/manual/{name:path}")
    async def manual_page(name: str) -> Response:
        # Addresses are relative, since a proxy may serve all this under a path of its own.
        up = "../" * name.count("/")
        found = await asyncio.to_thread(manual.page_meant, name)
        if found is None:
            return HTMLResponse(manual.no_such_page(name, up), 404, _HEADERS)
        if found != name:
            return RedirectResponse(up + found)
        return HTMLResponse(await asyncio.to_thread(manual.page, name), headers=_HEADERS)

    return routes
