"""Canon: the world, its history, the author's hand in it, and recall."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from fablewire.gateway import player_view
from fablewire.gateway.access import AUTHOR_ONLY, Idempotent, Seated
from fablewire.gateway.backstage import SLOW_SECONDS, Stage
from fablewire.gateway.routes.common import PLAYTHROUGH, json_in
from fablewire.shared.api.requests import NewInjection, Words, WorldEdit
from fablewire.shared.api.views import History, PageWords, Recalled, WaitingInjections, WorldView
from fablewire.shared.domain.playbook import Injection, Playbook
from fablewire.shared.messages.playing import (
    CancelInjection,
    EditWorld,
    GetHistory,
    GetOwnPlaybook,
    GetWords,
    GetWorld,
    Inject,
    ListInjections,
    Recall,
)

router = APIRouter(prefix=PLAYTHROUGH, tags=["world"])


@router.get("/world")
async def get_world(seat: Seated, stage: Stage, at: str | None = None) -> WorldView:
    known = await stage.bus.ask(GetWorld(playthrough_id=seat.id, at=at), seconds=SLOW_SECONDS)
    return known.world if seat.is_author else player_view.world(known)


@router.patch("/world", dependencies=AUTHOR_ONLY)
async def edit_world(id: str, edit: WorldEdit, once: Idempotent, stage: Stage) -> WorldView:
    """The edit is a new turn at the head, so it can be undone like any other."""
    turn = await stage.bus.ask(
        EditWorld(playthrough_id=id, once=once, edit=edit), seconds=SLOW_SECONDS
    )
    return (
        await stage.bus.ask(GetWorld(playthrough_id=id, at=turn.id), seconds=SLOW_SECONDS)
    ).world


@router.get("/world/{entity:path}/history", dependencies=AUTHOR_ONLY)
async def get_history(id: str, entity: str, stage: Stage) -> History:
    return await stage.bus.ask(GetHistory(playthrough_id=id, entity=entity), seconds=SLOW_SECONDS)


@router.post("/injections", dependencies=AUTHOR_ONLY, status_code=202)
async def inject(id: str, injection: NewInjection, once: Idempotent, stage: Stage) -> Injection:
    return await stage.bus.ask(Inject(playthrough_id=id, once=once, injection=injection))


@router.get("/injections", dependencies=AUTHOR_ONLY)
async def list_injections(id: str, stage: Stage) -> WaitingInjections:
    """Those that the current branch has not been told."""
    return await stage.bus.ask(ListInjections(playthrough_id=id))


@router.delete("/injections/{injection_id}", dependencies=AUTHOR_ONLY, status_code=204)
async def cancel_injection(id: str, injection_id: str, once: Idempotent, stage: Stage) -> None:
    await stage.bus.ask(CancelInjection(playthrough_id=id, once=once, injection_id=injection_id))


@router.get("/playbook", dependencies=AUTHOR_ONLY, response_model=Playbook)
async def get_own_playbook(id: str, stage: Stage) -> Response:
    """The one that the head was told from, whatever has become of its story."""
    return await json_in(stage, await stage.bus.ask(GetOwnPlaybook(playthrough_id=id)))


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


@router.get("/words")
async def get_words(seat: Seated, stage: Stage) -> PageWords:
    """What a page says round the story, such as "Undo", in this playthrough's language."""
    return await stage.bus.ask(GetWords(playthrough_id=seat.id))
