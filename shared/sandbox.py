"""Jinja's sandbox. It keeps a template from Python's insides, and knows nothing of time or memory.

An author's template comes here only in a worker process, which imports no more than this does.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final, Literal, NamedTuple

from jinja2 import ChainableUndefined, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

LONGEST_TEXT: Final = 1_000_000
_LONGEST_REASON: Final = 300


class TemplateFault(NamedTuple):
    kind: Literal["broken", "failed", "overran"]
    reason: str
    line: int = 1
    """Completes a sentence that begins with "it"."""


@lru_cache(maxsize=256)
def compiled(source: str, *, strict: bool = True) -> Template:
    undefined = StrictUndefined if strict else ChainableUndefined
    sandbox = ImmutableSandboxedEnvironment(
        undefined=undefined, trim_blocks=True, lstrip_blocks=True
    )
    return sandbox.from_string(source)


def filled(
    source: str, values: Mapping[str, object], *, strict: bool = True
) -> str | TemplateFault:
    try:
        template = compiled(source, strict=strict)
    except TemplateSyntaxError as error:
        return TemplateFault(
            "broken", f"is broken at its line {error.lineno}: {error.message}", error.lineno
        )
    except (RecursionError, SyntaxError):
        return TemplateFault("broken", "is nested too deeply.")
    except ValueError:
        return TemplateFault("broken", "has a number that is too long.")
    try:
        text = template.render(values)
        # Half of a surrogate pair can be written in a template, and can be sent nowhere.
        text.encode()
    except MemoryError:
        raise
    except RecursionError:
        return TemplateFault("overran", "called itself without end")
    except Exception as error:  # noqa: BLE001 (a filter can raise anything)
        return TemplateFault("failed", f"raised {error!r}"[:_LONGEST_REASON])
    if len(text) > LONGEST_TEXT:
        return TemplateFault("overran", f"wrote more than {LONGEST_TEXT:,} characters")
    return text.strip()


def rehearsed(source: str) -> TemplateFault | None:
    """What is wrong with a template whatever its values, as far as filling it with none shows."""
    outcome = filled(source, {}, strict=False)
    return outcome if isinstance(outcome, TemplateFault) and outcome.kind != "failed" else None
