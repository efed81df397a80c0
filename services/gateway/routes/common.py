"""What several routes share."""

from collections.abc import Callable
from typing import Annotated, Any, Final

from fastapi import Query, Response

from fablewire.gateway import player_view
from fablewire.gateway.access import Seat
from fablewire.gateway.backstage import Backstage
from fablewire.shared.api.turns import Turn
from fablewire.shared.bus.parcels import unpack
from fablewire.shared.errors import out_of_tokens
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import GetTurn

PLAYTHROUGH: Final = "/v1/playthroughs/{id}"

Wait = Annotated[bool, Query(description="Hold the reply until the work is done, and answer 200.")]
PageSize = Annotated[int, Query(ge=1, le=500)]


def waitable(model: type) -> dict[str, Any]:
    """The options of a route that answers 202, or 200 once it has waited."""
    return {"status_code": 202, "responses": {200: {"model": model, "description": "Done."}}}


def upload(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"requestBody": {"required": True, "content": content}}


async def json_in(stage: Backstage, parcel: Parcel) -> Response:
    return Response(await unpack(stage.bus, parcel), media_type="application/json")


def seen_from(seat: Seat, turn: Turn) -> Turn:
    return turn if seat.is_author else player_view.turn(turn)


def ended(turn: Turn) -> bool:
    return turn.status != "open"


async def awaited(
    stage: Backstage,
    seat: Seat,
    turn: Turn,
    response: Response,
    *,
    wait: bool,
    done: Callable[[Turn], bool] = ended,
) -> Turn:
    if wait:
        query = GetTurn(playthrough_id=seat.id, turn_id=turn.id)
        turn = await stage.wait(turn, lambda: stage.bus.ask(query), done, seat.id)
        response.status_code = 200 if done(turn) else 202
        if turn.error and turn.error.code == "budget_exhausted":
            raise out_of_tokens(turn.error.detail)
    return seen_from(seat, turn)
