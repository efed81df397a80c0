"""Turns: taking, reading, undoing and retrying them."""

from typing import Annotated

import structlog
from fastapi import APIRouter, Query, Response

from fablewire.gateway.access import AUTHOR_ONLY, Idempotent, Seat, Seated
from fablewire.gateway.backstage import SLOW_SECONDS, Backstage, Stage
from fablewire.gateway.routes.common import (
    PLAYTHROUGH,
    PageSize,
    Wait,
    awaited,
    seen_from,
    waitable,
)
from fablewire.shared.api.requests import AtTurn, NewScene, PlayerAction, Retry, Rewrite, Say
from fablewire.shared.api.turns import Turn
from fablewire.shared.api.views import Tree, TurnPage, TurnPrompts
from fablewire.shared.bus.parcels import unpack
from fablewire.shared.messages.narration import CheckAction
from fablewire.shared.messages.playing import (
    AddScene,
    CancelTurn,
    GetPrompts,
    GetTree,
    GetTurn,
    ListTurns,
    Once,
    OpenTurn,
    ReadAgain,
    ResendTurn,
    RetryTurn,
    Rewind,
    RewriteTurn,
)

log = structlog.get_logger()

router = APIRouter(prefix=PLAYTHROUGH, tags=["turns"])


@router.post("/turns", **waitable(Turn))
async def act(
    seat: Seated,
    action: PlayerAction,
    response: Response,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
) -> Turn:
    await _pace(stage, seat, once)
    if isinstance(action, Say) and stage.settings.moderation_url:
        await stage.bus.ask(CheckAction(text=action.text))
    query = OpenTurn(playthrough_id=seat.id, once=once, action=action, by_player=not seat.is_author)
    turn = await stage.bus.ask(query)
    log.info("action accepted", playthrough_id=seat.id, turn_id=turn.id)
    return await awaited(stage, seat, turn, response, wait=wait)


@router.post("/retry", **waitable(Turn))
async def retry(
    seat: Seated,
    response: Response,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
    body: Retry | None = None,
) -> Turn:
    await _pace(stage, seat, once)
    note = (body.note or "").strip() if body else ""
    if note and stage.settings.moderation_url:
        await stage.bus.ask(CheckAction(text=note))
    query = RetryTurn(playthrough_id=seat.id, once=once, note=note, by_player=not seat.is_author)
    return await awaited(stage, seat, await stage.bus.ask(query), response, wait=wait)


@router.post("/turns/{turn_id}/cancel")
async def cancel(seat: Seated, turn_id: str, once: Idempotent, stage: Stage) -> Turn:
    """Fails an open turn as `cancelled`. One that has already ended is given as it is."""
    query = CancelTurn(playthrough_id=seat.id, once=once, turn_id=turn_id)
    return seen_from(seat, await stage.bus.ask(query))


@router.post("/turns/{turn_id}/resend", **waitable(Turn))
async def resend(
    seat: Seated,
    turn_id: str,
    response: Response,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
) -> Turn:
    """A new turn with the action of the one that has just failed."""
    await _pace(stage, seat, once)
    turn = await stage.bus.ask(ResendTurn(playthrough_id=seat.id, once=once, turn_id=turn_id))
    return await awaited(stage, seat, turn, response, wait=wait)


@router.post("/turns/{turn_id}/rewrite", dependencies=AUTHOR_ONLY, **waitable(Turn))
async def rewrite(
    id: str,
    turn_id: str,
    body: Rewrite,
    response: Response,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
) -> Turn:
    """Another take of a turn, in the author's words. It becomes the head, and is read for canon."""
    query = RewriteTurn(playthrough_id=id, once=once, turn_id=turn_id, text=body.text)
    turn = await stage.bus.ask(query)
    return await awaited(stage, Seat(id, True), turn, response, wait=wait, done=_settled)


@router.post("/rewind")
async def rewind(seat: Seated, body: AtTurn, once: Idempotent, stage: Stage) -> Turn:
    head = await stage.bus.ask(Rewind(playthrough_id=seat.id, once=once, turn_id=body.turn_id))
    return seen_from(seat, head)


@router.post("/scenes", dependencies=AUTHOR_ONLY, **waitable(Turn))
async def add_scene(
    id: str, scene: NewScene, response: Response, once: Idempotent, stage: Stage, wait: Wait = False
) -> Turn:
    turn = await stage.bus.ask(AddScene(playthrough_id=id, once=once, scene=scene))
    return await awaited(stage, Seat(id, True), turn, response, wait=wait, done=_settled)


@router.post("/turns/{turn_id}/extract", dependencies=AUTHOR_ONLY, **waitable(Turn))
async def read_again(
    id: str, turn_id: str, response: Response, once: Idempotent, stage: Stage, wait: Wait = False
) -> Turn:
    """The second reading is a new turn at the head."""
    turn = await stage.bus.ask(ReadAgain(playthrough_id=id, once=once, turn_id=turn_id))
    return await awaited(stage, Seat(id, True), turn, response, wait=wait, done=_settled)


@router.get("/turns")
async def list_turns(
    seat: Seated,
    stage: Stage,
    last: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    after: str | None = None,
    limit: PageSize = 200,
) -> TurnPage:
    query = ListTurns(playthrough_id=seat.id, last=last, after=after, limit=limit)
    page = await stage.bus.ask(query)
    return page.but(turns=tuple(seen_from(seat, turn) for turn in page.turns))


@router.get("/turns/{turn_id}")
async def get_turn(seat: Seated, turn_id: str, stage: Stage) -> Turn:
    return seen_from(seat, await stage.bus.ask(GetTurn(playthrough_id=seat.id, turn_id=turn_id)))


@router.get("/turns/{turn_id}/prompt", dependencies=AUTHOR_ONLY)
async def get_prompt(id: str, turn_id: str, stage: Stage) -> TurnPrompts:
    return await stage.bus.ask(GetPrompts(playthrough_id=id, turn_id=turn_id))


@router.get("/tree", dependencies=AUTHOR_ONLY, response_model=Tree)
async def get_tree(id: str, stage: Stage) -> Response:
    parcel = await stage.bus.ask(GetTree(playthrough_id=id), seconds=SLOW_SECONDS)
    return Response(await unpack(stage.bus, parcel), media_type="application/json")


def _settled(turn: Turn) -> bool:
    return turn.settled


async def _pace(stage: Backstage, seat: Seat, once: Once) -> None:
    if limit := stage.settings.turns_per_minute:
        await stage.admit(f"turns:{await seat.who_pays(stage)}", limit, "turns", once)
