"""Canon: the world, its history, the author's hand in it, and recall."""

from typing import Annotated

from fastapi import APIRouter, Query

from fablewire.gateway import player_view
from fablewire.gateway.access import AUTHOR_ONLY, Idempotent, Seated
from fablewire.gateway.backstage import SLOW_SECONDS, Stage
from fablewire.gateway.routes.common import PLAYTHROUGH
from fablewire.shared.api.requests import NewInjection, Words, WorldEdit
from fablewire.shared.api.views import History, Recalled, WorldView
from fablewire.shared.domain.playbook import Injection
from fablewire.shared.messages.playing import EditWorld, GetHistory, GetWorld, Inject, Recall

router = APIRouter(prefix=PLAYTHROUGH, tags=["world"])


@router.get("/world")
async def get_world(seat: Seated, stage: Stage, at: str | None = None) -> WorldView:
    known = await stage.bus.ask(GetWorld(playthrough_id=seat.id, at=at))
    return known.world if seat.is_author else player_view.world(known)


@router.patch("/world", dependencies=AUTHOR_ONLY)
async def edit_world(id: str, edit: WorldEdit, once: Idempotent, stage: Stage) -> WorldView:
    """The edit is a new turn at the head, so it can be undone like any other."""
    turn = await stage.bus.ask(EditWorld(playthrough_id=id, once=once, edit=edit))
    return (await stage.bus.ask(GetWorld(playthrough_id=id, at=turn.id))).world


@router.get("/world/{entity:path}/history", dependencies=AUTHOR_ONLY)
async def get_history(id: str, entity: str, stage: Stage) -> History:
    return await stage.bus.ask(GetHistory(playthrough_id=id, entity=entity), seconds=SLOW_SECONDS)


@router.post("/injections", dependencies=AUTHOR_ONLY, status_code=202)
async def inject(id: str, injection: NewInjection, once: Idempotent, stage: Stage) -> Injection:
    return await stage.bus.ask(Inject(playthrough_id=id, once=once, injection=injection))


@router.get("/recall", dependencies=AUTHOR_ONLY)
async def recall(
    id: str,
    q: Words,
    stage: Stage,
    k: Annotated[int, Query(ge=1, le=100)] = 10,
    witness: Annotated[str | None, Query(alias="as")] = None,
) -> Recalled:
    query = Recall(playthrough_id=id, query=q, count=k, witness=witness or None)
    return await stage.bus.ask(query, seconds=SLOW_SECONDS)
