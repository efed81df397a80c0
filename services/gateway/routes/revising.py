"""Versions that are made from stored ones.

Polish does the work, outside memory's lock. Memory refuses the result if the story has moved on
meanwhile, and it is then worked out again.
"""

from collections.abc import Awaitable, Callable
from typing import Final

from fablewire.gateway.services import SLOW_SECONDS, Services, WithServices
from fablewire.shared.api.sources import MOST_TRANSLATIONS, Sources
from fablewire.shared.api.stories import StoryInfo
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.errors import Refusal, Unavailable
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import GetPlaybook, GetSource, GetStory
from fablewire.shared.messages.polishing import CheckStory
from fablewire.shared.messages.versions import (
    OVERTAKEN,
    AddTranslations,
    GetEdits,
    GetUnrecorded,
    JoinSources,
    RecordEdits,
    RestoreVersion,
    Retranslate,
)

_MOST_TRIES: Final = 2 * MOST_TRANSLATIONS
"""Enough for every translation to be sent at once, and each to have its turn."""


async def recover_edits(id: str, services: WithServices) -> None:
    """Before a story's edits are read or handed on. It has work to do only once."""
    while unrecorded := await services.bus.ask(GetUnrecorded(story_id=id)):
        edits = await services.bus.ask(unrecorded, seconds=SLOW_SECONDS)
        await services.bus.ask(RecordEdits(step=unrecorded.job.step, edits=edits))


async def translated(services: Services, adding: AddTranslations, sent: Sources) -> StoryInfo:
    bus, story_id = services.bus, adding.story_id

    async def attempt() -> StoryInfo:
        newest = await bus.ask(GetStory(story_id=story_id))
        serving = newest.ready_version
        if adding.review or not serving or newest.status in ("polishing", "awaiting_review"):
            version = (newest.status == "failed" and serving) or newest.version
            draft = Sources.from_bytes(await unpack(bus, await whole(services, story_id, version)))
            checked = await pack(bus, sent.over(draft).to_bytes())
            await bus.ask(CheckStory(source=checked), seconds=SLOW_SECONDS)
        if adding.review or not serving:
            return await bus.ask(adding)
        served = await bus.ask(GetStory(story_id=story_id, version=serving))
        work = Retranslate(
            source=await whole(services, story_id, serving),
            playbook=await bus.ask(GetPlaybook(story_id=story_id, version=serving)),
            sent=adding.sent,
        )
        playbook = await bus.ask(work, seconds=SLOW_SECONDS)
        return await bus.ask(adding.but(playbook=playbook, made_from=served.etag))

    return await _until_current(attempt)


async def restored(services: Services, restoring: RestoreVersion) -> StoryInfo:
    bus, story_id = services.bus, restoring.story_id

    async def edits(version: int) -> bytes:
        return await unpack(bus, await bus.ask(GetEdits(story_id=story_id, version=version)))

    async def attempt() -> StoryInfo:
        newest = await bus.ask(GetStory(story_id=story_id))
        # It may be a translation that failed, and the restore is the way back from that.
        present = (newest.status == "failed" and newest.ready_version) or newest.version
        work = JoinSources(
            old=await whole(services, story_id, restoring.version),
            present=await whole(services, story_id, present),
            same_edits=await edits(restoring.version) == await edits(present),
        )
        source = await bus.ask(work, seconds=SLOW_SECONDS)
        return await bus.ask(restoring.but(source=source, made_from=newest.etag))

    return await _until_current(attempt)


async def whole(services: Services, story_id: str, version: int | None = None) -> Parcel:
    """A version's file and translations."""
    return await services.bus.ask(GetSource(story_id=story_id, version=version, whole=True))


async def kept(services: Services, story_id: str) -> Sources:
    """What the next version of a story starts from."""
    try:
        parcel = await whole(services, story_id)
    except Refusal:
        return Sources()  # A story that has been deleted may yet be given a new version.
    return Sources.from_bytes(await unpack(services.bus, parcel))


async def kept_edits(services: Services, story_id: str) -> Parcel | None:
    """Those that its next version takes over."""
    try:
        await recover_edits(story_id, services)
        return await services.bus.ask(GetEdits(story_id=story_id))
    except Refusal:
        return None


async def _until_current(attempt: Callable[[], Awaitable[StoryInfo]]) -> StoryInfo:
    for _ in range(_MOST_TRIES):
        try:
            return await attempt()
        except Refusal as refusal:
            if refusal.problem.code != OVERTAKEN:
                raise
    raise Unavailable("The story keeps changing.")
