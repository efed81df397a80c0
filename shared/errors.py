"""The two ways in which a request is not served: it is wrong, or nobody could answer it."""

import time
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from itertools import islice
from typing import Any

from pydantic import ValidationError

from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.schema import Record


class Problem(Record):
    """An RFC 9457 problem. Programs match on `code`; people read `detail`."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
    diagnostics: tuple[Diagnostic, ...] = ()
    retry_after: int | None = None
    story_id: str | None = None
    """With `title_taken`, the story that has the title."""


class Refusal(Exception):
    """The request was understood and turned down, and changed nothing. It crosses the bus whole."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        diagnostics: Iterable[Diagnostic] = (),
        retry_after: int | None = None,
        story_id: str | None = None,
    ) -> None:
        super().__init__(detail)
        self.problem = Problem(
            title=HTTPStatus(status).phrase,
            status=status,
            code=code,
            detail=detail,
            diagnostics=tuple(diagnostics),
            retry_after=retry_after,
            story_id=story_id,
        )

    def __reduce__(self) -> tuple[object, ...]:
        """So that it comes whole from a worker process."""
        return Refusal.of, (self.problem,)

    @classmethod
    def of(cls, problem: Problem) -> "Refusal":
        return cls(
            problem.status,
            problem.code,
            problem.detail,
            diagnostics=problem.diagnostics,
            retry_after=problem.retry_after,
            story_id=problem.story_id,
        )

    @classmethod
    def invalid(cls, code: str, what: str, error: ValidationError) -> "Refusal":
        return cls(422, code, f"{what}. {describe_faults(error.errors())}")


def describe_faults(faults: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's first few complaints, each with the field that it is about."""
    described = []
    for fault in islice(faults, 3):
        field = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        described.append(f"{field}: {message}." if field else f"{message}.")
    return " ".join(described)


class Unavailable(Exception):
    """A server or service did not answer. Nobody is at fault, and trying again may work."""


def unknown(kind: str, name: str) -> Refusal:
    return Refusal(404, f"unknown_{kind}", f'There is no {kind} "{name}".')


def out_of_tokens(detail: str) -> Refusal:
    until_midnight_utc = 86_400 - int(time.time()) % 86_400
    return Refusal(429, "budget_exhausted", detail, retry_after=until_midnight_utc)
