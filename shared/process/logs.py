"""Structured logs, and the trace id that follows one piece of work through every service."""

import logging
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict, Processor

_trace: ContextVar[str | None] = ContextVar("trace", default=None)
_service: ContextVar[str | None] = ContextVar("service", default=None)

_TRACE_ID = re.compile(r"(?:[0-9a-f]{2}-)?(?!0{32})([0-9a-f]{32})(?:-[0-9a-f]{16}-[0-9a-f]{2})?")
_SECRET_FIELDS = frozenset({"authorization", "api_key", "model_key", "password", "token"})
_SECRET_TEXT = re.compile(
    r"(?P<lead>://[^\s/:@]*:)[^\s/]+(?=@)"
    r"|(?P<name>\bBearer |[?&](?:token|key|api[_-]key|password)=)[^\s&\"']+",
    re.IGNORECASE,
)
# These report every request or every try at a connection, where our own lines say it once.
_CHATTY = {
    "aio_pika": logging.CRITICAL,
    "aiormq": logging.CRITICAL,
    "alembic": logging.WARNING,
    "asyncio": logging.WARNING,
    "httpcore2": logging.WARNING,
    "httpx2": logging.WARNING,
    "openai": logging.WARNING,
    "uvicorn": logging.WARNING,
    "watchfiles": logging.WARNING,
    "websockets": logging.WARNING,
}


def current_trace() -> str | None:
    return _trace.get()


@contextmanager
def traced(trace_id: str | None, *, service: str | None = None) -> Iterator[str]:
    """Resumes a trace, given its id or a W3C `traceparent`. Anything else starts a new one."""
    known = _TRACE_ID.fullmatch(trace_id or "")
    trace = known[1] if known else secrets.token_hex(16)
    trace_before, service_before = _trace.set(trace), _service.set(service or _service.get())
    try:
        yield trace
    finally:
        _trace.reset(trace_before)
        _service.reset(service_before)


def without_secrets(text: str) -> str:
    """The text with passwords in URLs, bearer credentials and tokens in queries masked."""
    return _SECRET_TEXT.sub(lambda found: f"{found['lead'] or found['name']}***", text)


def configure_logs(level: str, service: str) -> None:
    """Sends all logs to stderr: in colour on a terminal, and as JSON lines anywhere else."""
    threshold = logging.getLevelNamesMapping()[level.upper()]

    def add_context(_logger: object, _method: str, line: EventDict) -> EventDict:
        line.setdefault("service", _service.get() or service)
        if trace := _trace.get():
            line.setdefault("trace_id", trace)
        return line

    on_terminal = sys.stderr.isatty()
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("%H:%M:%S" if on_terminal else "iso", utc=not on_terminal),
        add_context,
        # As plain text, since a richer traceback would show local variables.
        structlog.processors.format_exc_info,
        _mask_secrets,
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if on_terminal
        else structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=steps,
        wrapper_class=structlog.make_filtering_bound_logger(threshold),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *steps],
            foreign_pre_chain=[structlog.stdlib.add_logger_name],
        )
    )
    logging.basicConfig(handlers=[handler], level=threshold, force=True)
    for name, floor in _CHATTY.items():
        logging.getLogger(name).setLevel(max(floor, threshold))


def _mask_secrets(_logger: object, _method: str, line: EventDict) -> EventDict:
    for name, value in line.items():
        if name in _SECRET_FIELDS:
            line[name] = "***"
        elif isinstance(value, str | BaseException):
            line[name] = without_secrets(str(value))
    return line
