"""Prompt templates. An author may replace any of them, so all run in a sandbox."""

from collections.abc import Mapping, Sized
from functools import lru_cache
from importlib.resources import files
from typing import Any, Final

import structlog
from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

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
    ),
    *("extraction", "extraction_rules", "second_look"),
    *("polish", "polish_reorder", "polish_pace", "polish_character_arc", "polish_relevance"),
    *("polish_path_labels", "polish_onward_label", "polish_residue", "polish_variant"),
    "polish_false_branch",
)
"""What a story's `prompts` may replace: every template of every service."""

_LARGEST_FACTOR: Final = 10_000


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja works out `9 ** 9 ** 9` while it compiles, holding the whole process meanwhile."""

    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(side) if isinstance(side, Sized) else abs(side) for side in (left, right)]
        if max(sizes) > _LARGEST_FACTOR or (operator == "**" and sizes[1] > 64):
            raise SecurityError(f"the operands of {operator} are too large")
        return super().call_binop(context, operator, left, right)


@lru_cache(maxsize=256)
def compile_template(source: str) -> Template:
    sandbox = _Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return sandbox.from_string(source)


@lru_cache(maxsize=64)
def _own_source(package: str, name: str) -> str:
    return (files(package) / "templates" / f"{name}.jinja").read_text(encoding="utf-8")


def render(package: str, name: str, overrides: Mapping[str, str], /, **values: object) -> str:
    """Fills the author's template of this name, or else the package's. Values stay text."""
    if name in overrides:
        try:
            return compile_template(overrides[name]).render(values).strip()
        except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            log.warning("the story's template failed; using ours", template=name, error=str(error))
    return compile_template(_own_source(package, name)).render(values).strip()
