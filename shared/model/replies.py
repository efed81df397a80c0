"""Finding what a model meant in what it wrote: prose without reasoning, or JSON within prose."""

import json
import re
from collections.abc import Iterator
from typing import Final, Literal

import regex
from pydantic import JsonValue, ValidationError

from fablewire.shared.errors import describe_faults
from fablewire.shared.model.base import Shape

_TOKEN: Final = regex.compile(
    r"""
      (?P<opens>  <(?:\w{1,8}:)?(?:think|thinking|thought|reasoning)> | \[THINK\] | ◁think▷
                | <\|channel> | <\|(?:begin_of_thought|start_thinking)\|> )
    | (?P<closes> </(?:\w{1,8}:)?(?:think|thinking|thought|reasoning)> | \[/THINK\] | ◁/think▷
                | <channel\|> | <\|(?:end_of_thought|end_thinking)\|> )
    | (?P<frames> <\|(?:start|channel|constrain|message|end)\|> )
    | (?P<names_role> <\|(?:im_start|start_header_id)\|> | <start_of_turn> | <\|turn> )
    | <[|｜][\w▁]{1,40}[|｜]?> | <\w{1,40}\|> | \[\|\w{1,40}\|\]
    | <(?:/s|(?:\w{1,8}:)?(?:bos|eos|eot)|end_of_\w{1,20}|(?:extra_id|special)_\d{1,4})>
    | \[/?INST\]
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
"""Reasoning's markers, and then the control tokens of chat templates, known mostly by shape."""
_UNSTORABLE: Final = re.compile("[\x00\ud800-\udfff]")
_PLACES_TRIED: Final = 50


class ReasoningFilter:
    """Drops reasoning, control tokens and leading space, with one result however text is split.

    A control token that follows prose ends the reply: what comes after it is the model playing both
    sides of a conversation.
    """

    def __init__(self) -> None:
        self.reasoned = False
        self.opened_in_prompt = False
        self.void = 0
        """How much of what has been returned was shown, by a lone closing tag, to be reasoning."""
        self.over = False
        self._within: Literal["prose", "reasoning", "frame", "role"] = "prose"
        self._frame = ""
        """In a reply made of channels, what has followed the last framing token."""
        self._held = ""
        self._shown = ""

    def feed(self, text: str) -> str:
        text, self._held, before = self._held + text, "", len(self._shown)
        while text and not self.over:
            token = _TOKEN.search(text, partial=True)
            start, end = token.span() if token else (len(text), len(text))
            self._read(text[:start])
            if token and token.partial:
                self._held = text[start:]
            elif token:
                self._obey(token)
            text = text[end:]
        return self._shown[before:]

    def finish(self) -> str:
        before = len(self._shown)
        self._read(self._held)
        return self._shown[before:]

    @property
    def _begun(self) -> bool:
        return len(self._shown) > self.void

    def _read(self, text: str) -> None:
        if self._within == "role" and "\n" in text:
            self._within, text = "prose", text.partition("\n")[2]
        if self._within == "prose":
            text = _UNSTORABLE.sub("", text)
            self._shown += text if self._begun else text.lstrip()
        elif self._within == "frame":
            self._frame += text

    def _obey(self, token: regex.Match[str]) -> None:
        if token["opens"]:
            self._within, self.reasoned = "reasoning", True
        elif token["closes"]:
            self._end_reasoning()
        elif token["frames"]:
            name = token[0].lower()
            if name == "<|message|>" and self._frame.lstrip().startswith("final"):
                self._end_reasoning()
            elif name != "<|constrain|>":
                self._within, self._frame = "frame", ""
                self.reasoned = self.reasoned or not self._begun
        elif self._begun:
            self.over = True
        elif token["names_role"]:
            self._within = "role"

    def _end_reasoning(self) -> None:
        if not self.reasoned:
            self.opened_in_prompt, self.void = True, len(self._shown)
        self.over = self._within == "frame" and self._begun
        self._within, self.reasoned = "prose", True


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
