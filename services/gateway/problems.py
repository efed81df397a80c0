"""Every error leaves the gateway as an RFC 9457 problem with a stable code."""

from http import HTTPStatus
from typing import Any, Final

import structlog
from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError, WebSocketRequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from fablewire.shared.errors import Problem, Refusal, Unavailable, describe_faults

log = structlog.get_logger()

MEDIA_TYPE: Final = "application/problem+json"
DOCUMENTED: Final[dict[int | str, dict[str, Any]]] = {
    status: {
        "model": Problem,
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for status, meaning in (("4XX", "Refused, and nothing changed."), ("503", "Try again."))
}


def respond(refusal: Refusal) -> Response:
    problem, headers = refusal.problem, {}
    if problem.retry_after is not None:
        headers["Retry-After"] = str(problem.retry_after)
    if problem.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    # The detail may quote a client's text, which may not be valid Unicode.
    legible = problem.but(detail=problem.detail.encode(errors="backslashreplace").decode())
    return Response(legible.model_dump_json(), problem.status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    invalid = (RequestValidationError, WebSocketRequestValidationError)
    for kind in (Refusal, Unavailable, HTTPException, *invalid):
        app.add_exception_handler(kind, _handle)


async def _handle(_connection: HTTPConnection, error: Exception) -> Response:
    match error:
        case Refusal():
            return respond(error)
        case HTTPException(__cause__=Refusal() as refusal):
            return respond(refusal)
        case HTTPException(status_code=status):
            code = HTTPStatus(status).phrase.lower().replace(" ", "_")
            response = respond(Refusal(status, code, f"{error.detail}."))
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError() | WebSocketRequestValidationError():
            return respond(Refusal(422, "invalid_request", describe_faults(error.errors())))
    # The cause may quote a server's address or its SQL, so it goes to the log alone.
    log.warning("a request met an outage", reason=str(error))
    return respond(Refusal(503, "unavailable", "A service is not answering.", retry_after=1))
