"""The stories that ship with Fablewire."""

from pathlib import Path


def bundled_stories() -> dict[str, Path]:
    """Each example's file, by the id that it is served under."""
    files = sorted(Path(__file__).parent.glob("*.yaml"))
    return {path.stem: path for path in files if not path.name.endswith(".test.yaml")}
