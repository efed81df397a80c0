"""Prometheus metrics. Declare them in a constructor, or where they are used:

    self._dropped = metrics.counter("dropped_facts", "Facts that the checks dropped.", "reason")
    self._dropped.labels("unknown_id").inc()

A metric belongs to the process: declaring it again returns the same one, so any number of
services may share a process. Every name is given the prefix `fablewire_`.
"""

from functools import cache
from typing import Final

from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest

CONTENT_TYPE: Final = CONTENT_TYPE_LATEST
_NAMESPACE: Final = "fablewire"
_SECONDS: Final = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)


@cache
def counter(name: str, meaning: str, /, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace=_NAMESPACE)


@cache
def gauge(name: str, meaning: str, /, *labels: str) -> Gauge:
    return Gauge(name, meaning, labels, namespace=_NAMESPACE)


@cache
def histogram(name: str, meaning: str, /, *labels: str) -> Histogram:
    """For durations, in seconds."""
    return Histogram(name, meaning, labels, namespace=_NAMESPACE, buckets=_SECONDS)


def exposition() -> bytes:
    """The body of `/metrics`."""
    return generate_latest()
