"""An author's questions, which keep nothing: of a draft's faults, its names and its routes."""

import asyncio
from typing import Final

from fastapi import APIRouter, Request, Response

from fablewire.gateway.access import AUTHOR_ONLY
from fablewire.gateway.routes import revising
from fablewire.gateway.routes.common import PLAYTHROUGH, json_in, upload
from fablewire.gateway.routes.stories import Version
from fablewire.gateway.routes.uploads import text_in
from fablewire.gateway.services import SLOW_SECONDS, Services, WithServices
from fablewire.shared.api.drafts import Assistance, AssistRequest, DraftCheck, WatchedFiles
from fablewire.shared.api.routes import RouteFinding, RouteRequest
from fablewire.shared.api.stories import PolishOptions
from fablewire.shared.bus.parcels import pack
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.drafts import Assist, CheckDraft, FindRoute
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import GetOwnPlaybook, GetPlaybook

router = APIRouter(tags=["stories"], dependencies=AUTHOR_ONLY)

_HELD_SECONDS: Final = 25


@router.post(
    "/v1/drafts/check", response_model=DraftCheck, openapi_extra=upload("application/yaml")
)
async def check_draft(
    request: Request,
    services: WithServices,
    accept_splits: bool = False,
    accept_unproved: bool = False,
    accept_dead_ends: bool = False,
    story: str | None = None,
) -> Response:
    """Polishes and proves a story with no model. Its faults are in the reply, which is a 200.
    As the next version of a `story`, it has that one's translations and edits from reviews."""
    options = PolishOptions(
        accept_splits=accept_splits,
        accept_unproved=accept_unproved,
        accept_dead_ends=accept_dead_ends,
    )
    sent, edits = text_in(await request.body()), None
    if story is not None:
        sent = sent.over(await revising.kept(services, story))
        edits = await revising.kept_edits(services, story)
    source = await pack(services.bus, sent.to_bytes())
    query = CheckDraft(source=source, options=options, edits=edits)
    return await _unless_hung_up(query, request, services)


@router.post("/v1/drafts/assist", response_model=Assistance)
async def assist_with_draft(_: AssistRequest, request: Request, services: WithServices) -> Response:
    """An editor's outline, definition, references, rename or completion. The text may be broken."""
    query = Assist(request=await pack(services.bus, await request.body()))
    return await json_in(services, await services.bus.ask(query, seconds=SLOW_SECONDS))


@router.get("/v1/watched")
async def get_watched_files(
    response: Response, services: WithServices, after: str | None = None
) -> WatchedFiles:
    """The story on disk that the server follows. While its tag is `after`, the reply is held for
    up to 25 seconds."""
    if services.watched is None:
        detail = "This server follows no story on disk. Start it with `fablewire up --watch PATH`."
        raise Refusal(404, "not_watching", detail)
    async with services.holding(_HELD_SECONDS):
        await services.watched.other_than(after)
    response.headers["Cache-Control"] = "no-store"
    return services.watched.files


@router.post(
    "/v1/drafts/route", response_model=RouteFinding, openapi_extra=upload("application/json")
)
async def find_route_in_draft(request: Request, services: WithServices) -> Response:
    """As for a story, with the `playbook` beside `goal` and `traced`."""
    # A playbook may be large, so only the worker reads this body.
    return await _route_in(None, request, services)


@router.post("/v1/stories/{id}/route", response_model=RouteFinding)
async def find_route_in_story(
    id: str, _: RouteRequest, request: Request, services: WithServices, version: Version = None
) -> Response:
    """A route to a goal, which keeps to the one traced so far wherever it can."""
    playbook = await services.bus.ask(GetPlaybook(story_id=id, version=version))
    return await _route_in(playbook, request, services)


@router.post(f"{PLAYTHROUGH}/route", response_model=RouteFinding)
async def find_route_in_own_playbook(
    id: str, _: RouteRequest, request: Request, services: WithServices
) -> Response:
    """As for a story, in the playbook that the head was told from."""
    playbook = await services.bus.ask(GetOwnPlaybook(playthrough_id=id))
    return await _route_in(playbook, request, services)


async def _route_in(stored: Parcel | None, request: Request, services: Services) -> Response:
    asked = await pack(services.bus, await request.body())
    return await _unless_hung_up(FindRoute(request=asked, stored=stored), request, services)


async def _unless_hung_up(
    query: CheckDraft | FindRoute, request: Request, services: Services
) -> Response:
    asking = asyncio.create_task(services.bus.ask(query, seconds=SLOW_SECONDS))
    # The body has been read, so all that can still be received is word of a hang-up.
    hang_up = asyncio.ensure_future(request.receive())
    try:
        done, _ = await asyncio.wait([asking, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        asking.cancel()
        hang_up.cancel()
    return await json_in(services, asking.result()) if asking in done else Response()
