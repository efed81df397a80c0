"""The stories that ship with Fablewire."""

from pathlib import Path


def bundled_stories() -> dict[str, Path]:
    """Each example's file, by the id that it is served under."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
