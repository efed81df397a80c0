"""Health, metrics, and what this server is."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Final

from fastapi import APIRouter, Response, params

from fablewire.gateway.services import WithServices
from fablewire.shared.api.views import About, PublicStory
from fablewire.shared.messages.playing import ListStories
from fablewire.shared.process import metrics
from fablewire.shared.schema import Record

Checks = Mapping[str, Callable[[], Awaitable[bool]]]

_CHECK_SECONDS: Final = 4

router = APIRouter(tags=["status"])


class Health(Record):
    status: str
    checks: dict[str, bool] | None = None


@router.get("/about")
async def about(services: WithServices) -> About:
    stories = (await services.bus.ask(ListStories())).stories
    return About(
        version=version("fablewire"),
        model=services.settings.model_for("narrator"),
        needs_key=services.settings.api_key is not None,
        watching=services.watched is not None,
        public_stories=tuple(
            PublicStory(id=s.id, title=s.title, languages=s.languages, titles=s.titles)
            for s in stories
            if s.public
        ),
    )


def probes(checks: Checks, metrics_need: Sequence[params.Depends] = ()) -> APIRouter:
    """Every service serves these."""
    routes = APIRouter(tags=["status"])
    running: asyncio.Future[list[bool]] | None = None

    @routes.get("/healthz", response_model_exclude_none=True)
    async def alive() -> Health:
        return Health(status="ok")

    @routes.get("/readyz", responses={503: {"model": Health}})
    async def ready(response: Response) -> Health:
        nonlocal running
        # Anyone may ask, so all who ask at once share one round of checks.
        if running is None or running.done():
            running = asyncio.gather(*map(_passes_in_time, checks.values()))
        results = dict(zip(checks, await asyncio.shield(running), strict=True))
        response.status_code = 200 if all(results.values()) else 503
        return Health(status="ok" if all(results.values()) else "unavailable", checks=results)

    @routes.get("/metrics", response_class=Response, dependencies=metrics_need)
    async def measurements() -> Response:
        return Response(metrics.exposition(), media_type=metrics.CONTENT_TYPE)

    return routes


async def _passes_in_time(check: Callable[[], Awaitable[bool]]) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(_CHECK_SECONDS):
            return await check()
    return False
