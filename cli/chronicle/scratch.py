"""A playthrough on a server of its own, of which nothing is kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fablewire.cli.console import fail, find_story
from fablewire.cli.wiring import CannotStart, in_background
from fablewire.client import Client, Playthrough, Refusal, Unavailable
from fablewire.shared.logs import configure_logs
from fablewire.shared.settings import Settings


@contextmanager
def scratch_playthrough(
    story: str, settings: Settings, *, accept_splits: bool
) -> Iterator[Playthrough]:
    file = find_story(story)
    asked = "log_level" in settings.model_fields_set
    configure_logs(settings.log_level if asked else "error", "fablewire")
    # What is set for a deployment, such as its database and its pacing, is not for this.
    own = {"database_url": None, "api_key": None, "turns_per_minute": 0, "prefetch": 0}
    try:
        with (
            TemporaryDirectory(prefix="fablewire-") as folder,
            in_background(settings.model_copy(update={**own, "data_dir": Path(folder)})) as url,
            Client(url) as client,
        ):
            started = client.start(client.upload(file, accept_splits=accept_splits).id)
            # Without its token it is seen as the author sees it, findings and all.
            yield client.resume(started.id)
    except Refusal as refusal:
        faults = (str(fault.but(file=str(file))) for fault in refusal.problem.diagnostics)
        fail("\n".join([*faults, refusal.problem.detail]))
    except (CannotStart, Unavailable) as error:
        fail(str(error))
    except BrokenPipeError:
        raise
    except OSError as error:
        fail(f"Cannot use {error.filename}: {error.strerror}.")
