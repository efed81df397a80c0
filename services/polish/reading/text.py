"""Bytes to text, however the editor saved them."""

import codecs
import re

from fablewire.polish.codes import Code, Fatal

# UTF-32's marks start with UTF-16's, so they are tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""Characters that a database, a terminal or a JSON encoder would choke on."""


def decode(source: bytes) -> str:
    encoding = _encoding(source)
    try:
        text = source.decode(encoding)
    except UnicodeDecodeError as error:
        # An older encoding cannot be told from its neighbours, and a wrong guess garbles names.
        line = source[: error.start].decode(encoding, "replace").count("\n") + 1
        message = f"the file is not {encoding.upper()} text: it has the byte "
        raise Fatal(Code.ENCODING, line, f"{message}0x{source[error.start]:02X}.") from None
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if found := UNSAFE.search(text):
        raise unsafe(found.group(), text.count("\n", 0, found.start()) + 1)
    # Text pasted from a chat or a web page may come in a code fence. Its lines keep their numbers.
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```[^\n]*", "", text)
    return text


def unsafe(character: str, where: int | str) -> Fatal:
    message = f"the text holds U+{ord(character):04X}, which is not a printable character."
    return Fatal(Code.CHARACTER, where, message)


def _encoding(source: bytes) -> str:
    for mark, encoding in _MARKS:
        if source.startswith(mark):
            return encoding
    # A story starts with an ASCII character, which UTF-16 pads with a zero.
    if source[:2].count(0) == 1:
        return "utf-16-be" if source[0] == 0 else "utf-16-le"
    return "utf-8"
