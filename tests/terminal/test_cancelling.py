import os
import pty
import select
import signal
import subprocess
import time

from tests.support.game import FERRY
from tests.support.model import Hold, Reply
from tests.terminal.test_play import in_a_new_folder  # noqa: F401
from tests.terminal.test_state import COMMAND


def test_ctrl_c_cancels_a_turn_and_at_the_prompt_leaves(serve, scripted_model, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    scripted_model.say("An oar knocks.", Reply(chunks=["You spin on ", Hold()]), "You twirl.")
    url = serve(scripted_model.settings(), prefetch=0, polish_model="none", extractor_model="none")
    ours, theirs = pty.openpty()

    def read_to(words):
        seen = b""
        while words.encode() not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)
        return seen.decode()

    with subprocess.Popen(
        [COMMAND, "play", FERRY, "--url", url],
        stdin=theirs,
        stdout=theirs,
        # A job that a shell has put in the background hands down a deafness to it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as game:
        try:
            read_to("\n> ")
            os.write(ours, b"I dance.\n")
            read_to("You spin")
            game.send_signal(signal.SIGINT)
            shown = read_to("\n> ")
            assert "Cancelled. Nothing has changed." in shown and "Count out the coins" in shown
            os.write(ours, b"/retry\n")
            assert "You twirl." in read_to("\n> ")
            assert "I dance." in scripted_model.requests[-1].text
            # Readline misses a signal that comes between its prompt and its first wait for a key.
            time.sleep(0.5)
            game.send_signal(signal.SIGINT)
            assert game.wait(20) == 0
        finally:
            game.kill()
            os.close(ours)
            os.close(theirs)
