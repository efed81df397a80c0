"""Adding, finding and deleting stories and their versions."""

from typing import NamedTuple

from fablewire.memory.rules.accepting import free_id, slug
from fablewire.memory.store import stories
from fablewire.memory.store.database import lock
from fablewire.memory.store.stories import Version
from fablewire.memory.work import Work
from fablewire.shared._moved import keep_names
from fablewire.shared.api.stories import UNPROVED, PolishOptions, StoryInfo
from fablewire.shared.api.views import StoryList
from fablewire.shared.errors import Refusal, unknown
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.playing import (
    AddStory,
    DeleteStory,
    GetPlaybook,
    GetSource,
    GetStory,
    ListStories,
    OfferExample,
)
from fablewire.shared.messages.polishing import PolishStory, Step
from fablewire.shared.process.logs import current_trace
from fablewire.shared.schema import new_id


class Ready(NamedTuple):
    version: int
    playbook_id: str


def add_story(work: Work, query: AddStory) -> StoryInfo:
    def act() -> str:
        lock(work.connection, "stories")
        if query.story_id is None:
            story_id, version = _new_id(work, query.title), 1
        else:
            story_id, version = query.story_id, _last_version(work, query.story_id) + 1
        _add(work, story_id, version, query.title, work.unpack(query.source), options=query.options)
        return f"{version} {story_id}"

    version, _, story_id = work.once(query.once, act).partition(" ")
    return info(work, find(work, story_id, int(version)))


def offer_example(work: Work, query: OfferExample) -> StoryInfo | None:
    lock(work.connection, "stories")
    source, newest = work.unpack(query.source), stories.get(work.connection, query.story_id)
    if newest and not newest.bundled:
        return None
    if not newest or column(work, newest, "source") != source:
        version = newest.version + 1 if newest else 1
        _add(work, query.story_id, version, query.title, source, bundled=True)
    return info(work, find(work, query.story_id))


def list_stories(work: Work, query: ListStories) -> StoryList:
    rows = stories.newest_of_each(work.connection)
    return StoryList(stories=tuple(info(work, row) for row in rows))


def get_story(work: Work, query: GetStory) -> StoryInfo:
    return info(work, find(work, query.story_id, query.version))


def get_source(work: Work, query: GetSource) -> Parcel:
    return work.pack(column(work, find(work, query.story_id, query.version), "source") or b"")


def get_playbook(work: Work, query: GetPlaybook) -> Parcel:
    version = query.version or ready(work, query.story_id).version
    row = find(work, query.story_id, version)
    if row.playbook_id is None:
        raise _not_ready(row)
    return work.pack(work.library.body(work.connection, row.playbook_id))


def delete_story(work: Work, query: DeleteStory) -> None:
    """Its playthroughs go on: each turn names the playbook that it was told from."""

    def act() -> str:
        lock(work.connection, "stories")
        playbook_ids = stories.remove(work.connection, find(work, query.story_id).id)
        work.library.discard_unused(work.connection, playbook_ids)
        return query.story_id

    work.once(query.once, act)


def newest_ready(work: Work, story_id: str) -> Ready | None:
    row = stories.newest_ready(work.connection, story_id)
    return Ready(row.version, row.playbook_id) if row else None


def ready(work: Work, story_id: str) -> Ready:
    if found := newest_ready(work, story_id):
        return found
    raise _not_ready(find(work, story_id))


def find(work: Work, story_id: str, version: int | None = None) -> Version:
    """One version of a story, by default the newest."""
    if row := stories.get(work.connection, story_id, version):
        return row
    raise unknown("story", story_id if version is None else f"{story_id}, version {version}")


def column(work: Work, row: Version, name: str) -> bytes | None:
    return stories.blob(work.connection, row, name)


def info(work: Work, row: Version) -> StoryInfo:
    serving = stories.newest_ready(work.connection, row.id)
    state = {"ready_version": serving.version, "public": serving.public} if serving else {}
    state["unproved"] = any(each.code == UNPROVED for each in row.diagnostics)
    return StoryInfo(**{**row._asdict(), **state})


def step_of(row: Version) -> Step:
    return Step(story_id=row.id, version=row.version, number=row.step, job=row.job)


def _not_ready(row: Version) -> Refusal:
    detail = f'The story "{row.id}" has no playbook: its status is {row.status}.'
    return Refusal(409, "story_not_ready", detail, diagnostics=row.diagnostics)


def _last_version(work: Work, story_id: str) -> int:
    """A story that was deleted, or came here only in saves, lives on in its playthroughs."""
    if row := stories.get(work.connection, story_id):
        return int(row.version)
    if versions := stories.versions_in_play(work.connection, story_id):
        return max(versions)
    raise unknown("story", story_id)


def _new_id(work: Work, title: str) -> str:
    wanted = slug(title) or "story"
    return free_id(wanted, stories.ids_taken(work.connection, wanted))


def _add(
    work: Work,
    story_id: str,
    version: int,
    title: str,
    source: bytes,
    *,
    options: PolishOptions | None = None,
    bundled: bool = False,
) -> None:
    stories.add(
        work.connection,
        id=story_id,
        version=version,
        title=title,
        status="polishing",
        job=new_id("job"),
        bundled=bundled,
        options=options or PolishOptions(),
        source=source,
        due_at=work.lease(),
        trace_id=current_trace(),
    )
    work.send(PolishStory(step=step_of(find(work, story_id, version))))


keep_names(__name__)
