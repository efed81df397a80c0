"""Prompt templates. Ours are filled in here; an author's, in a worker process with limits."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Final, TypeVar
from weakref import WeakValueDictionary

import structlog
from jinja2 import Template

from fablewire.shared import sandbox
from fablewire.shared.process.workers import Limits, Stopped, Workers
from fablewire.shared.sandbox import TemplateFault

_Result = TypeVar("_Result")

log = structlog.get_logger()

TEMPLATE_NAMES: Final = (
    *(
        "narrator",
        "scene",
        "passage",
        "free_play",
        "invention",
        "summary",
        "lead_in",
        "note",
        "judge",
        "judge_rest",
    ),
    *("extraction", "extraction_rules", "second_look"),
    *("polish", "polish_reorder", "polish_pace", "polish_character_arc", "polish_relevance"),
    *("polish_path_labels", "polish_onward_label", "polish_residue", "polish_variant"),
    "polish_false_branch",
)
"""What a story's `prompts` may replace: every template of every service."""

_WORKERS: Final = Workers(Limits(seconds=1, megabytes=256), most=4)
_BARRED_SECONDS: Final = 3600
"""Not for ever, since it may have been one player's words that made a template overrun."""
_barred_until: Final[dict[bytes, float]] = {}
_queues: Final = WeakValueDictionary[object, asyncio.Lock]()


def compile_template(source: str) -> Template:
    """With no limit of time or memory, so only for a template that is trusted."""
    return sandbox.compiled(source)


def render(package: str, name: str, overrides: Mapping[str, str], /, **values: object) -> str:
    """Fills the author's template of this name, or else the package's. Values stay text.

    It waits for the author's, so on an event loop it is called through `composed`.
    """
    if name in overrides and (text := _authors(name, overrides[name], values)) is not None:
        return text
    return compile_template(_own_source(package, name)).render(values).strip()


async def composed(overrides: Mapping[str, str], build: Callable[[], _Result]) -> _Result:
    """Calls a function that renders: at once if the story has no templates, or else in a thread.

    A story's calls go one at a time, so that however many play it, it occupies one worker.
    """
    if not overrides:
        return build()
    story = asyncio.get_running_loop(), *overrides.values()
    async with _queues.setdefault(story, asyncio.Lock()):
        return await _WORKERS.in_thread(build)


@lru_cache(maxsize=64)
def fault_in(source: str) -> TemplateFault | None:
    """What can be known to be wrong with an author's template before it is used."""
    try:
        return _WORKERS.call(sandbox.rehearsed, source)
    except Stopped as stopped:
        return TemplateFault("overran", str(stopped))


def _authors(name: str, source: str, values: Mapping[str, object]) -> str | None:
    digest, now = hashlib.sha256(source.encode()).digest(), time.monotonic()
    if _barred_until.get(digest, now) > now:
        return None
    try:
        outcome = _WORKERS.call(sandbox.filled, source, values)
    except Stopped as stopped:
        outcome = TemplateFault("overran", str(stopped))
    if isinstance(outcome, str):
        return outcome
    if outcome.kind == "overran":
        _barred_until[digest] = now + _BARRED_SECONDS
    error = f"it {outcome.reason}"
    log.warning("the story's template failed; using ours", template=name, error=error)
    return None


@lru_cache(maxsize=64)
def _own_source(package: str, name: str) -> str:
    return (files(package) / "templates" / f"{name}.jinja").read_text(encoding="utf-8")
