"""Stories: uploading, polishing, the review gate, and the history of versions."""

from typing import Annotated, Final

from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response

from fablewire.gateway.access import AUTHOR_ONLY, Idempotent
from fablewire.gateway.routes import revising
from fablewire.gateway.routes.common import PageSize, Wait, json_in, upload, waitable
from fablewire.gateway.routes.uploads import no_story, sources_in, text_in
from fablewire.gateway.services import SLOW_SECONDS, Services, WithServices
from fablewire.shared.api.review import KeptEdits, Review, ReviewDecision
from fablewire.shared.api.sources import Sources
from fablewire.shared.api.stories import (
    Differences,
    PolishOptions,
    Statistics,
    StoryInfo,
    VersionPage,
)
from fablewire.shared.api.views import StoryList
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.messages.parcels import Parcel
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
from fablewire.shared.messages.statistics import GetStatistics
from fablewire.shared.messages.versions import (
    AddTranslations,
    CompareSources,
    GetEdits,
    ListVersions,
    RestoreVersion,
)
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.schema import Record

router = APIRouter(prefix="/v1/stories", tags=["stories"], dependencies=AUTHOR_ONLY)

Version = Annotated[int | None, Query(ge=1, lt=2**31)]
_From = Annotated[int, Query(alias="from", ge=1, lt=2**31)]
_BasedOn = Annotated[
    str | None,
    Header(alias="If-Match", description="The `ETag`, or the version, that this is based on."),
]


_NOWHERE: Final = Response()
"""Takes the headers when a route is called as a plain function."""


class _Tagged(Record):
    etag: str


async def _options(
    review: bool = False,
    accept_splits: bool = False,
    accept_unproved: bool = False,
    accept_dead_ends: bool = False,
    keep_edits: bool = True,
) -> PolishOptions:
    return PolishOptions(
        review=review,
        accept_splits=accept_splits,
        accept_unproved=accept_unproved,
        accept_dead_ends=accept_dead_ends,
        keep_edits=keep_edits,
    )


Options = Annotated[PolishOptions, Depends(_options)]
_READS_EDITS: Final = [Depends(revising.recover_edits)]


@router.post("", openapi_extra=upload("application/yaml"), **waitable(StoryInfo))
async def add_story(
    request: Request,
    response: Response,
    options: Options,
    once: Idempotent,
    services: WithServices,
    wait: Wait = False,
    unique_title: bool = False,
) -> StoryInfo:
    adding = await _admitted(services, sources_in(await request.body()), options, once)
    story = await services.bus.ask(adding.but(unique_title=unique_title))
    return await _answer(services, story, response, wait=wait)


@router.put(
    "/{id}",
    dependencies=_READS_EDITS,
    openapi_extra=upload("application/yaml"),
    **waitable(StoryInfo),
)
async def add_version(
    id: str,
    request: Request,
    response: Response,
    options: Options,
    once: Idempotent,
    services: WithServices,
    wait: Wait = False,
    based_on: _BasedOn = None,
) -> StoryInfo:
    sent = sources_in(await request.body())
    if sent.story is None:
        parcel = await pack(services.bus, sent.to_bytes())
        joining = AddTranslations(
            once=once, story_id=id, sent=parcel, review=options.review, based_on=based_on
        )
        story = await revising.translated(services, joining, sent)
    else:
        adding = await _admitted(services, sent, options, once, id)
        story = await services.bus.ask(adding.but(story_id=id, based_on=based_on))
    return await _answer(services, story, response, wait=wait)


@router.get("")
async def list_stories(services: WithServices) -> StoryList:
    return await services.bus.ask(ListStories())


@router.get("/{id}")
async def get_story(
    id: str, services: WithServices, version: Version = None, response: Response = _NOWHERE
) -> StoryInfo:
    story = await services.bus.ask(GetStory(story_id=id, version=version, with_files=True))
    response.headers.update(_tagged(story.etag))
    return story


@router.get("/{id}/source", response_class=Response)
async def get_source(
    id: str,
    services: WithServices,
    version: Version = None,
    language: str | None = None,
    file: str | None = None,
) -> Response:
    """The main file as it was uploaded, byte for byte: or another `file`, or a `language`'s."""
    story = await services.bus.ask(GetStory(story_id=id, version=version))
    query = GetSource(story_id=id, version=story.version, language=language, file=file)
    source = await unpack(services.bus, await services.bus.ask(query))
    headers = {"X-Content-Type-Options": "nosniff", **_tagged(story.etag)}
    return Response(source, media_type="application/octet-stream", headers=headers)


@router.get("/{id}/playbook", response_model=Playbook)
async def get_playbook(id: str, services: WithServices, version: Version = None) -> Response:
    parcel = await services.bus.ask(GetPlaybook(story_id=id, version=version))
    return await json_in(services, parcel)


@router.get("/{id}/stats", response_model=Statistics)
async def get_stats(id: str, services: WithServices, version: Version = None) -> Response:
    """How many games have done each thing: in one version, or by default in any."""
    return await json_in(
        services, await services.bus.ask(GetStatistics(story_id=id, version=version))
    )


@router.get("/{id}/versions", dependencies=_READS_EDITS)
async def list_versions(
    id: str, services: WithServices, before: Version = None, limit: PageSize = 100
) -> VersionPage:
    return await services.bus.ask(ListVersions(story_id=id, before=before, limit=limit))


@router.post("/{id}/versions/{version}/restore", dependencies=_READS_EDITS, **waitable(StoryInfo))
async def restore_version(
    id: str,
    version: Annotated[int, Path(ge=1, lt=2**31)],
    response: Response,
    once: Idempotent,
    services: WithServices,
    review: bool = False,
    wait: Wait = False,
    based_on: _BasedOn = None,
) -> StoryInfo:
    """Makes a new version of an old one's files and edits. Translations stay."""
    story = await revising.restored(
        services,
        RestoreVersion(once=once, story_id=id, version=version, review=review, based_on=based_on),
    )
    return await _answer(services, story, response, wait=wait)


@router.get("/{id}/edits", dependencies=_READS_EDITS, response_model=KeptEdits)
async def get_edits(id: str, services: WithServices, version: Version = None) -> Response:
    """Those made at this version's review, and those that it took over from earlier ones."""
    return await json_in(services, await services.bus.ask(GetEdits(story_id=id, version=version)))


@router.get("/{id}/differences", response_model=Differences)
async def compare_versions(
    id: str, old: _From, services: WithServices, to: Version = None
) -> Response:
    return await _compared(
        services, await revising.whole(services, id, old), await revising.whole(services, id, to)
    )


@router.post(
    "/{id}/differences", response_model=Differences, openapi_extra=upload("application/yaml")
)
async def compare_with_file(
    id: str, old: _From, request: Request, services: WithServices
) -> Response:
    """From a version to the files that are sent, which are not stored."""
    stored = await revising.whole(services, id, old)
    sent = text_in(await request.body()).over(
        Sources.from_bytes(await unpack(services.bus, stored))
    )
    return await _compared(services, stored, await pack(services.bus, sent.to_bytes()))


@router.delete("/{id}", status_code=204)
async def delete_story(
    id: str, once: Idempotent, services: WithServices, based_on: _BasedOn = None
) -> None:
    """Playthroughs that have begun keep their version, and play on."""
    await services.bus.ask(DeleteStory(once=once, story_id=id, based_on=based_on))


@router.get("/{id}/review", response_model=Review)
async def get_review(id: str, services: WithServices) -> Response:
    parcel = await services.bus.ask(GetReview(story_id=id), seconds=SLOW_SECONDS)
    response = await json_in(services, parcel)
    response.headers.update(_tagged(_Tagged.model_validate_json(bytes(response.body)).etag))
    return response


@router.post("/{id}/review", **waitable(StoryInfo))
async def decide_review(
    id: str,
    response: Response,
    once: Idempotent,
    services: WithServices,
    decision: ReviewDecision | None = None,
    wait: Wait = False,
    based_on: _BasedOn = None,
) -> StoryInfo:
    decide = DecideReview(story_id=id, decision=decision or ReviewDecision(), based_on=based_on)
    story = await services.bus.ask(BeginDecision(once=once, story_id=id, based_on=based_on))
    story = story or await services.bus.ask(decide, seconds=SLOW_SECONDS)
    return await _answer(services, story, response, wait=wait)


async def _admitted(
    services: Services,
    sent: Sources,
    options: PolishOptions,
    once: Once,
    story_id: str | None = None,
) -> AddStory:
    """It is checked with what it keeps of the last version. Memory joins the two under its lock."""
    whole = sent.over(await revising.kept(services, story_id) if story_id else Sources())
    if whole.story is None:
        raise no_story()
    source = await pack(services.bus, sent.to_bytes())
    checked = source if whole == sent else await pack(services.bus, whole.to_bytes())
    admitted = await services.bus.ask(CheckStory(source=checked), seconds=SLOW_SECONDS)
    return AddStory(once=once, title=admitted.title, source=source, options=options)


async def _answer(
    services: Services, story: StoryInfo, response: Response, *, wait: bool
) -> StoryInfo:
    response.headers.update(_tagged(story.etag))
    if not wait:
        return story
    query = GetStory(story_id=story.id, version=story.version)
    story = await services.wait(
        story, lambda: services.bus.ask(query), lambda s: s.status != "polishing"
    )
    response.status_code = 202 if story.status == "polishing" else 200
    return story


async def _compared(services: Services, old: Parcel, new: Parcel) -> Response:
    parcel = await services.bus.ask(CompareSources(old=old, new=new), seconds=SLOW_SECONDS)
    return await json_in(services, parcel)


def _tagged(etag: str) -> dict[str, str]:
    # A version keeps its tag while its status changes, so no cache may go by it.
    return {"ETag": etag, "Cache-Control": "no-store"}
