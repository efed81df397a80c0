"""The first example as it was first released. Never edit it.

Saves were made on it, and the published benchmarks were measured on it. It has no options, so the
first choice always leads on.
"""

from pathlib import Path

PLAIN_STORY = Path(__file__).with_name("eleven-minutes-slow.yaml")
