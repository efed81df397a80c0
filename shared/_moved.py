"""Released import paths, kept working after their code has moved. New code uses none of them.

Type checkers do not follow an import finder, so each old module whose types the client returns
also has a `.pyi` file at its old place.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Final

_ROOT: Final = "fablewire."

MODULES: Final = {
    "polish.arcs": "polish.analysis.arcs",
    "polish.asking": "polish.llm.asking",
    "polish.assembly": "polish.passes.assembly",
    "polish.character_arcs": "polish.passes.character_arcs",
    "polish.choices": "polish.passes.choices",
    "polish.conditions": "polish.analysis.diagrams",
    "polish.enrichment": "polish.passes.enrichment",
    "polish.entry": "polish.checks.entry",
    "polish.false_branches": "polish.passes.false_branches",
    "polish.feasibility": "polish.passes.feasibility",
    "polish.gate": "polish.review",
    "polish.gates": "polish.analysis.gates",
    "polish.grouping": "polish.passes.grouping",
    "polish.ordering": "polish.analysis.ordering",
    "polish.pacing": "polish.passes.pacing",
    "polish.plan": "polish.passes.plan",
    "polish.plot": "polish.analysis.plot",
    "polish.proof": "polish.checks.proof",
    "polish.props": "polish.checks.props",
    "polish.questions": "polish.llm.questions",
    "polish.relevance": "polish.passes.relevance",
    "polish.reordering": "polish.passes.reordering",
    "polish.reply_folder": "polish.llm.reply_folder",
    "polish.routes": "polish.analysis.routes",
    "polish.shaping": "polish.passes.shaping",
    "polish.splits": "polish.passes.splits",
    "polish.stretches": "polish.passes.stretches",
    "polish.structure": "polish.checks.structure",
    "polish.traversals": "polish.analysis.traversals",
    "shared.backoff": "shared.process.backoff",
    "shared.canon": "shared.domain.canon",
    "shared.changes": "shared.domain.changes",
    "shared.content": "shared.domain.content",
    "shared.context": "shared.api.context",
    "shared.effects": "shared.domain.effects",
    "shared.events": "shared.api.events",
    "shared.leases": "shared.bus.leases",
    "shared.logs": "shared.process.logs",
    "shared.metrics": "shared.process.metrics",
    "shared.names": "shared.domain.names",
    "shared.parcels": "shared.bus.parcels",
    "shared.play": "shared.domain.play",
    "shared.playbook": "shared.domain.playbook",
    "shared.prose": "shared.domain.prose",
    "shared.requests": "shared.api.requests",
    "shared.review": "shared.api.review",
    "shared.right_of_way": "shared.process.right_of_way",
    "shared.stories": "shared.api.stories",
    "shared.turns": "shared.api.turns",
    "shared.usage": "shared.api.usage",
    "shared.views": "shared.api.views",
    "shared.world": "shared.domain.world",
}
"""Where each module that moved whole is now."""

NAMES: Final[dict[str, dict[str, str]]] = {
    "memory.handlers.stories": {"VERSIONS": "memory.store.stories.VERSIONS"},
    "memory.rules.plot": {
        "beats_ahead": "memory.rules.ahead.beats_ahead",
        "brief": "memory.rules.plot_brief.brief",
        "needed": "memory.rules.ahead.needed",
        "overlays": "shared.domain.staging.overlays",
    },
    "memory.store.caches": {
        "SNAPSHOT_EVERY": "memory.worlds.SNAPSHOT_EVERY",
        "SNAPSHOT_RECORDS_PER_TURN": "memory.worlds.SNAPSHOT_RECORDS_PER_TURN",
        "Worlds": "memory.worlds.Worlds",
    },
    "memory.sweep": {"KEPT_SECONDS": "memory.store.upkeep.KEPT_SECONDS"},
    "memory.work": {"PLAYTHROUGHS": "memory.store.playthroughs.ROWS"},
    "shared.stream.redis": {"TIMEOUT_SECONDS": "shared.redis_link.TIMEOUT_SECONDS"},
    "shared.stream.scripts": {"ADMIT": "shared.limiter.redis.ADMIT"},
}
"""For each module that stayed, the names that left it, and where each is now."""


class _Finder(MetaPathFinder, Loader):
    """Asked only about what the usual finders cannot find, and answers only from the table."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_ours = fullname.startswith(_ROOT) and fullname.removeprefix(_ROOT) in MODULES
        return ModuleSpec(fullname, self) if is_ours else None

    def exec_module(self, module: ModuleType) -> None:
        # The same object under both names, so that patching either one patches both.
        new = MODULES[module.__name__.removeprefix(_ROOT)]
        sys.modules[module.__name__] = import_module(_ROOT + new)


def keep_modules() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.append(_Finder())


def keep_names(module: str) -> None:
    """Lets a module still answer for the names that have left it."""
    gone = NAMES[module.removeprefix(_ROOT)]

    def find(name: str) -> object:
        if name not in gone:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, new_name = gone[name].rpartition(".")
        return getattr(import_module(_ROOT + home), new_name)

    vars(sys.modules[module])["__getattr__"] = find
