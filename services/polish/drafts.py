"""Checking a story as it is typed: every phase of polish, with no model, and nothing stored.

Drafts come at each pause in an author's typing, so they must cost nobody else their turn. They are
checked only in worker processes of their own, for a short time, and none waits in polish's queue.
The search for a route on the map shares those workers and their limits. An editor's questions about
names are brief, and have places of their own, so that they never wait for a proof.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Final

from fablewire.polish.codes import Report, file_of, in_file
from fablewire.polish.compiler import enter, finished, refusing
from fablewire.polish.llm.questions import Answers
from fablewire.polish.passes.beats.carrying import carry
from fablewire.polish.passes.passages.plan import Options
from fablewire.polish.phases import BEFORE_FREEZE, PHASES, Draft
from fablewire.polish.route_finding import GAVE_UP, find_route
from fablewire.polish.tasks import name_of
from fablewire.shared.api.drafts import AssistRequest, Declaration, DraftCheck
from fablewire.shared.api.review import KeptEdits
from fablewire.shared.api.sources import Sources
from fablewire.shared.bus import Bus
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.drafts import Assist, CheckDraft, FindRoute
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.process.workers import Limits, Stopped, Workers
from fablewire.shared.settings import Settings

AT_ONCE: Final = 2
"""Fewer than the queries that a replica takes, so that uploads and reviews always have room."""
_WORKERS: Final = Workers(Limits(seconds=10, megabytes=2048, niceness=5), most=AT_ONCE)
ASSISTS_AT_ONCE: Final = 2
_ASSISTANTS: Final = Workers(_WORKERS.limits, most=ASSISTS_AT_ONCE)
_SMALL_BYTES: Final = 128 << 10


class DraftChecker:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self._in_hand = Counter[Workers]()

    async def check_draft(self, query: CheckDraft) -> Parcel:
        options = Options.of(self._settings, **query.options.accepted)
        with self._admitted(_WORKERS, AT_ONCE):
            source = await unpack(self._bus, query.source)
            unchecked = DraftCheck(complete=False).model_dump_json().encode()
            edits = await unpack(self._bus, query.edits) if query.edits else b"{}"
            return await self._in_worker(check, source, options, edits, at_worst=unchecked)

    async def find_route(self, query: FindRoute) -> Parcel:
        with self._admitted(_WORKERS, AT_ONCE):
            request = await unpack(self._bus, query.request)
            stored = await unpack(self._bus, query.stored) if query.stored else None
            return await self._in_worker(find_route, request, stored, at_worst=GAVE_UP)

    async def assist(self, query: Assist) -> Parcel:
        with self._admitted(_ASSISTANTS, ASSISTS_AT_ONCE):
            request = await unpack(self._bus, query.request)
            try:
                found = await _ASSISTANTS.run(assist, request, try_here=len(request) < _SMALL_BYTES)
            except Stopped as stopped:
                raise Refusal(413, "too_large", f"Reading the story {stopped}.") from None
            return await pack(self._bus, found)

    @contextmanager
    def _admitted(self, pool: Workers, most: int) -> Iterator[None]:
        if self._in_hand[pool] >= most:
            detail = "Other drafts are being checked, or searched for routes."
            raise Refusal(429, "busy", detail, retry_after=1)
        self._in_hand[pool] += 1
        try:
            yield
        finally:
            self._in_hand[pool] -= 1

    async def _in_worker(
        self, work: Callable[..., bytes], *arguments: object, at_worst: bytes
    ) -> Parcel:
        """Work that is stopped is answered with the last that it reported."""
        so_far = deque([at_worst], maxlen=1)
        with suppress(Stopped):
            so_far.append(await _WORKERS.run(work, *arguments, report=so_far.append))
        return await pack(self._bus, so_far[-1])


def check(
    source: bytes, options: Options, edits: bytes, on_playable: Callable[[bytes], None]
) -> bytes:
    """A `DraftCheck`, as JSON. `on_playable` is given one before the proof, which may not end."""
    draft, name = None, name_of(source)
    try:
        draft = enter(source, name, options)
        for phase in PHASES:
            if draft.playbook:
                on_playable(
                    _findings(draft, source, in_file(draft.diagnostics, name), complete=False)
                )
            with refusing(name, Report(draft.diagnostics), draft.written.story):
                draft = phase.run(draft, Answers())
                if phase is BEFORE_FREEZE[-1]:
                    draft = _edited(draft, KeptEdits.model_validate_json(edits))
        return _findings(draft, source, in_file(finished(draft, name).warnings, name))
    except Refusal as refusal:
        if not refusal.problem.diagnostics:
            raise
        return _findings(draft, source, refusal.problem.diagnostics)


def assist(request: bytes) -> bytes:
    """From JSON to JSON. A server that has no author never imports the editing core."""
    from fablewire.polish.editing import answer

    return answer(AssistRequest.model_validate_json(request)).model_dump_json().encode()


def _edited(draft: Draft, kept: KeptEdits) -> Draft:
    """An edit that cannot be kept is an error, but the rest of the draft can still be played."""
    carried = carry(draft.written, draft.shaping, kept.in_force)
    draft = draft if carried.shaping is draft.shaping else draft.shaped(carried.shaping)
    return draft.noting([*carried.errors, *carried.left_out])


def _findings(
    draft: Draft | None, source: bytes, diagnostics: Iterable[Diagnostic], *, complete: bool = True
) -> bytes:
    from fablewire.polish.editing.marking import marked

    found = marked(diagnostics, Sources.from_bytes(source)).but(complete=complete)
    if draft and draft.playbook:
        found = found.but(playbook=draft.playbook, declarations=_declarations(draft))
    return found.model_dump_json().encode()


def _declarations(draft: Draft) -> tuple[Declaration, ...]:
    story = draft.written.story
    places = {**story.places, **{("beat", key): beat.where for key, beat in story.beats.items()}}
    return tuple(
        Declaration(kind=kind, id=key, line=where, file=file_of(where))
        if isinstance(where, int)
        else Declaration(kind=kind, id=key, node=where)
        for (kind, key), where in places.items()
    )
