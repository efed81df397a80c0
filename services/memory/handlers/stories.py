"""Stories and their versions. A row of `stories` is one version, and its polish job."""

from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import Row, bindparam, delete, func, insert, select

from fablewire.memory.rules.accepting import free_id, slug
from fablewire.memory.store.database import lock
from fablewire.memory.store.tables import playthroughs, stories, turns
from fablewire.memory.work import Work
from fablewire.shared.api.stories import PolishOptions, StoryInfo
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

Version: TypeAlias = Row[*tuple[Any, ...]]
VERSIONS = select(*(column for column in stories.c if column.name not in ("source", "state")))
_NEWEST_READY = (
    select(stories.c.version, stories.c.playbook_id, stories.c.public)
    .where(stories.c.id == bindparam("id"), stories.c.status == "ready")
    .order_by(stories.c.version.desc())
    .limit(1)
)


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
    source, newest = work.unpack(query.source), _find(work, query.story_id)
    if newest and not newest.bundled:
        return None
    if not newest or column(work, newest, "source") != source:
        version = newest.version + 1 if newest else 1
        _add(work, query.story_id, version, query.title, source, bundled=True)
    return info(work, find(work, query.story_id))


def list_stories(work: Work, query: ListStories) -> StoryList:
    other = stories.alias()
    newest = select(func.max(other.c.version)).where(other.c.id == stories.c.id).scalar_subquery()
    rows = work.connection.execute(
        VERSIONS.where(stories.c.version == newest).order_by(stories.c.id)
    )
    return StoryList(stories=tuple(info(work, row) for row in rows.all()))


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
        versions = delete(stories).where(stories.c.id == find(work, query.story_id).id)
        compiled = (
            work.connection.execute(versions.returning(stories.c.playbook_id)).scalars().all()
        )
        work.library.discard_unused(work.connection, set(filter(None, compiled)))
        return query.story_id

    work.once(query.once, act)


def newest_ready(work: Work, story_id: str) -> Ready | None:
    row = work.connection.execute(_NEWEST_READY, {"id": story_id}).first()
    return Ready(row.version, row.playbook_id) if row else None


def ready(work: Work, story_id: str) -> Ready:
    if found := newest_ready(work, story_id):
        return found
    raise _not_ready(find(work, story_id))


def find(work: Work, story_id: str, version: int | None = None) -> Version:
    """One version of a story, by default the newest."""
    if row := _find(work, story_id, version):
        return row
    raise unknown("story", story_id if version is None else f"{story_id}, version {version}")


def column(work: Work, row: Version, name: str) -> bytes | None:
    this = (stories.c.id == row.id) & (stories.c.version == row.version)
    data = work.connection.execute(select(stories.c[name]).where(this)).scalar_one()
    return None if data is None else bytes(data)


def info(work: Work, row: Version) -> StoryInfo:
    serving = work.connection.execute(_NEWEST_READY, {"id": row.id}).first()
    state = {"ready_version": serving.version, "public": serving.public} if serving else {}
    return StoryInfo(**{**row._asdict(), **state})


def step_of(row: Version) -> Step:
    return Step(story_id=row.id, version=row.version, number=row.step, job=row.job)


def _find(work: Work, story_id: str, version: int | None = None) -> Version | None:
    rows = VERSIONS.where(stories.c.id == story_id).order_by(stories.c.version.desc()).limit(1)
    return work.connection.execute(
        rows if version is None else rows.where(stories.c.version == version)
    ).first()


def _not_ready(row: Version) -> Refusal:
    detail = f'The story "{row.id}" has no playbook: its status is {row.status}.'
    return Refusal(409, "story_not_ready", detail, diagnostics=row.diagnostics)


def _last_version(work: Work, story_id: str) -> int:
    """A story that was deleted, or came here only in saves, lives on in its playthroughs."""
    if row := _find(work, story_id):
        return int(row.version)
    heads = select(turns.c.standing).join(playthroughs, playthroughs.c.head_id == turns.c.id)
    played = work.connection.execute(heads.where(playthroughs.c.story_id == story_id)).scalars()
    if versions := [int(standing.story_version) for standing in played]:
        return max(versions)
    raise unknown("story", story_id)


def _new_id(work: Work, title: str) -> str:
    wanted = slug(title) or "story"
    # The id of a deleted story stays taken while it is played, or its players could be "upgraded".
    taken = (
        select(key).where(key.startswith(wanted, autoescape=True)).distinct()
        for key in (stories.c.id, playthroughs.c.story_id)
    )
    return free_id(
        wanted, {key for keys in taken for key in work.connection.execute(keys).scalars()}
    )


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
    work.connection.execute(
        insert(stories).values(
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
    )
    work.send(PolishStory(step=step_of(find(work, story_id, version))))
