"""Prompt templates. An author may replace any of them, so all run in a sandbox."""

from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files

import structlog
from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

log = structlog.get_logger()


@lru_cache(maxsize=256)
def compile_template(source: str) -> Template:
    sandbox = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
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
