"""Finding what a model meant in what it wrote: prose without reasoning, or JSON within prose."""

import json
import re
from collections.abc import Iterator
from typing import Final

from pydantic import JsonValue, ValidationError

from fablewire.shared.errors import describe_faults
from fablewire.shared.model.base import Shape

_NAMES: Final = ("think", "thinking", "thought", "reasoning")
_TAGS: Final = tuple(f"<{slash}{name}>" for name in _NAMES for slash in ("", "/"))
_TAG: Final = re.compile(f"<(/?)(?:{'|'.join(_NAMES)})>", re.IGNORECASE | re.ASCII)
_UNSTORABLE: Final = re.compile("[\x00\ud800-\udfff]")
_PLACES_TRIED: Final = 50


class ReasoningFilter:
    """Drops reasoning blocks and leading space, with one result however the text is split."""

    def __init__(self) -> None:
        self._held = ""
        self._reasoning = False
        self._begun = False

    def feed(self, text: str) -> str:
        text, shown, at = self._held + text, "", 0
        for tag in _TAG.finditer(text):
            shown += "" if self._reasoning else text[at : tag.start()]
            self._reasoning, at = not tag[1], tag.end()
        opening = text.rfind("<", at)
        maybe_tag = opening >= 0 and any(tag.startswith(text[opening:].lower()) for tag in _TAGS)
        end = opening if maybe_tag else len(text)
        self._held = text[end:]
        return self._show(shown + ("" if self._reasoning else text[at:end]))

    def finish(self) -> str:
        return self._show("" if self._reasoning else self._held)

    def _show(self, text: str) -> str:
        text = _UNSTORABLE.sub("", text)
        if not self._begun:
            text = text.lstrip()
            self._begun = bool(text)
        return text


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """The last JSON value in the reply that has the shape. Raises ValueError with the reason."""
    reason = None
    # The last, since a server whose template opens the reasoning block leaves drafts untagged.
    for document in reversed(list(_documents(reply))):
        try:
            return _validate(document, shape)
        except ValidationError as error:
            reason = reason or describe_faults(error.errors())
    raise ValueError(reason or "It holds no JSON object.")


def _documents(reply: str) -> Iterator[JsonValue]:
    decoder, at = json.JSONDecoder(strict=False), 0
    for _ in range(_PLACES_TRIED):
        opening = re.compile(r'\{\s*["}]|\[\s*\{').search(reply, at)
        if opening is None:
            return
        try:
            document, at = decoder.raw_decode(reply, opening.start())
        except json.JSONDecodeError as error:
            # Whatever lies inside broken JSON is a fragment, which could pass for the whole.
            raise ValueError(f"Its JSON is broken or unfinished: {error.msg}.") from error
        except RecursionError as error:
            raise ValueError("Its JSON is nested too deeply.") from error
        yield document


def _validate(document: JsonValue, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(json.dumps(_tidy(document, keep_nulls=True)))
    except ValidationError:
        # Under a strict schema, null is how a model leaves a field out.
        return shape.model_validate_json(json.dumps(_tidy(document, keep_nulls=False)))


def _tidy(value: JsonValue, *, keep_nulls: bool, depth: int = 50) -> JsonValue:
    if not depth:
        raise ValueError("Its JSON is nested too deeply.")
    if isinstance(value, dict):
        return {
            name: _tidy(item, keep_nulls=keep_nulls, depth=depth - 1)
            for name, item in value.items()
            if keep_nulls or item is not None
        }
    if isinstance(value, list):
        return [_tidy(item, keep_nulls=keep_nulls, depth=depth - 1) for item in value]
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value
