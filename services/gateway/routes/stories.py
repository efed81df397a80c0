"""Stories: uploading, polishing, and the review gate."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from fablewire.gateway.access import AUTHOR_ONLY, Idempotent
from fablewire.gateway.backstage import SLOW_SECONDS, Backstage, Stage
from fablewire.gateway.routes.common import Wait, upload, waitable
from fablewire.shared.api.review import Review, ReviewDecision
from fablewire.shared.api.stories import PolishOptions, StoryInfo
from fablewire.shared.api.views import StoryList
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.messages.playing import (
    AddStory,
    BeginDecision,
    DeleteStory,
    GetPlaybook,
    GetSource,
    GetStory,
    ListStories,
    Once,
)
from fablewire.shared.messages.polishing import CheckStory, DecideReview, GetReview

router = APIRouter(prefix="/v1/stories", tags=["stories"], dependencies=AUTHOR_ONLY)

Version = Annotated[int | None, Query(ge=1, lt=2**31)]


async def _options(
    review: bool = False, accept_splits: bool = False, accept_unproved: bool = False
) -> PolishOptions:
    return PolishOptions(
        review=review, accept_splits=accept_splits, accept_unproved=accept_unproved
    )


Options = Annotated[PolishOptions, Depends(_options)]


@router.post("", openapi_extra=upload("application/yaml"), **waitable(StoryInfo))
async def add_story(
    request: Request,
    response: Response,
    options: Options,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
) -> StoryInfo:
    story = await _add(stage, None, await request.body(), options, once)
    return await _polished(stage, story, response) if wait else story


@router.put("/{id}", openapi_extra=upload("application/yaml"), **waitable(StoryInfo))
async def add_version(
    id: str,
    request: Request,
    response: Response,
    options: Options,
    once: Idempotent,
    stage: Stage,
    wait: Wait = False,
) -> StoryInfo:
    story = await _add(stage, id, await request.body(), options, once)
    return await _polished(stage, story, response) if wait else story


@router.get("")
async def list_stories(stage: Stage) -> StoryList:
    return await stage.bus.ask(ListStories())


@router.get("/{id}")
async def get_story(id: str, stage: Stage, version: Version = None) -> StoryInfo:
    return await stage.bus.ask(GetStory(story_id=id, version=version))


@router.get("/{id}/source", response_class=Response)
async def get_source(id: str, stage: Stage, version: Version = None) -> Response:
    """The file as it was uploaded, byte for byte."""
    source = await unpack(stage.bus, await stage.bus.ask(GetSource(story_id=id, version=version)))
    headers = {"X-Content-Type-Options": "nosniff"}
    return Response(source, media_type="application/octet-stream", headers=headers)


@router.get("/{id}/playbook", response_model=Playbook)
async def get_playbook(id: str, stage: Stage, version: Version = None) -> Response:
    parcel = await stage.bus.ask(GetPlaybook(story_id=id, version=version))
    return Response(await unpack(stage.bus, parcel), media_type="application/json")


@router.delete("/{id}", status_code=204)
async def delete_story(id: str, once: Idempotent, stage: Stage) -> None:
    """Playthroughs that have begun keep their version, and play on."""
    await stage.bus.ask(DeleteStory(once=once, story_id=id))


@router.get("/{id}/review", response_model=Review)
async def get_review(id: str, stage: Stage) -> Response:
    parcel = await stage.bus.ask(GetReview(story_id=id), seconds=SLOW_SECONDS)
    return Response(await unpack(stage.bus, parcel), media_type="application/json")


@router.post("/{id}/review", **waitable(StoryInfo))
async def decide_review(
    id: str,
    response: Response,
    once: Idempotent,
    stage: Stage,
    decision: ReviewDecision | None = None,
    wait: Wait = False,
) -> StoryInfo:
    decide = DecideReview(story_id=id, decision=decision or ReviewDecision())
    story = await stage.bus.ask(BeginDecision(once=once, story_id=id))
    story = story or await stage.bus.ask(decide, seconds=SLOW_SECONDS)
    return await _polished(stage, story, response) if wait else story


async def _add(
    stage: Backstage, story_id: str | None, body: bytes, options: PolishOptions, once: Once
) -> StoryInfo:
    source = await pack(stage.bus, body)
    admitted = await stage.bus.ask(CheckStory(source=source), seconds=SLOW_SECONDS)
    return await stage.bus.ask(
        AddStory(once=once, story_id=story_id, title=admitted.title, source=source, options=options)
    )


async def _polished(stage: Backstage, story: StoryInfo, response: Response) -> StoryInfo:
    query = GetStory(story_id=story.id, version=story.version)
    story = await stage.wait(story, lambda: stage.bus.ask(query), lambda s: s.status != "polishing")
    response.status_code = 202 if story.status == "polishing" else 200
    return story
