"""Records a game, with a writer for its model, who is shown one prompt at a time.

    python -m tests.recorded.writer tests/recorded/NAME.yaml [--story last-couple-standing] &

It prints an address on loopback. `curl URL` shows what is asked now. Post the answer, and the
response is what is asked next: `curl --data-binary @- URL <<'END'`.

| Asked        | Answer                                                                    |
|--------------|---------------------------------------------------------------------------|
| A prompt     | The model's reply                                                         |
| A move       | `say WORDS`, `to ID WORDS`, `choose LABEL`, `click PHRASE`, or `quit`     |

Of a prompt that goes on from the last of its kind, only the new messages are shown. The file is
written after each turn. If it exists, it is played first and its outcomes are written afresh, so
after a mend, start again. Where a turn then asks for other replies, the writer is asked for them.
"""

import argparse
import asyncio
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from pathlib import Path
from queue import Queue

import yaml

from fablewire.shared.process.logs import configure_logs
from tests.recorded.recording import asked_for, load, save, table
from tests.support.game import prose


class Recorder:
    """`ask` shows the writer a text, and waits for their answer."""

    def __init__(self, path, story, ask):
        self._path, self._ask = path, ask
        self._recording = load(path) if path.exists() else {"story": story, "turns": [{}]}
        self._old, self._replies, self._shown = [], [], {}

    async def record(self):
        turns, said, number = self._recording["turns"], "", 0
        async with table(self._recording["story"], self._answer) as playing:
            while True:
                if number == len(turns):
                    verb, _, words = (await asyncio.to_thread(self._ask, said)).partition(" ")
                    if verb == "quit":
                        return
                    listener, _, rest = words.partition(" ")
                    step = {"say": rest, "to": listener} if verb == "to" else {verb: words}
                else:
                    step = turns[number]
                self._old, self._replies = list(step.get("replies", ())), []
                try:
                    turn = await playing.take(step)
                except (KeyError, AssertionError) as refusal:
                    if number < len(turns):
                        raise
                    said = f"That is no move here: {refusal}\nYOUR MOVE"
                    continue
                outcome = await playing.outcome(turn)
                turns[number : number + 1] = [step | {"replies": self._replies, "outcome": outcome}]
                save(self._path, self._recording)
                said, number = _shown(number, turn, playing.play.turn, outcome), number + 1

    def _answer(self, request):
        kind = asked_for(request)
        if kept := next((each for each in self._old if kind in each), None):
            self._old.remove(kept)
        reply = kept or {kind: self._ask(self._prompt(kind, request.messages))}
        self._replies.append(reply)
        return reply[kind]

    def _prompt(self, kind, messages):
        pairs = zip(messages, self._shown.get(kind, ()), strict=False)
        known = len([*takewhile(lambda pair: pair[0] == pair[1], pairs)][: len(messages) - 1])
        self._shown[kind] = messages
        new = "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in messages[known:])
        return f"PROMPT for {kind}, after {known} messages as before\n\n{new}\n\nYOUR REPLY"


def _shown(number, turn, head, outcome):
    offered = {
        "choose": [each["label"] for each in head["choices"]],
        "click": [each["text"] for each in head["clickables"]],
    }
    notes = yaml.safe_dump(outcome | offered, allow_unicode=True, sort_keys=False, width=200)
    return f"TURN {number}\n\n{prose(turn)}\n\n{notes}YOUR MOVE"


class Desk(HTTPServer):
    """Passes questions to the writer, and answers back, over HTTP."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Visit)
        self.questions, self.answers, self.asked = Queue(), Queue(), None
        self.url = f"http://127.0.0.1:{self.server_port}"

    def ask(self, question):
        self.questions.put(question)
        return self.answers.get()


class _Visit(BaseHTTPRequestHandler):
    def do_GET(self):
        desk = self.server
        desk.asked = desk.asked or desk.questions.get()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{desk.asked}\n".encode())

    def do_POST(self):
        desk = self.server
        desk.asked = desk.asked or desk.questions.get()
        desk.answers.put(self.rfile.read(int(self.headers["Content-Length"])).decode().strip())
        desk.asked = None
        self.do_GET()

    def log_message(self, *_):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--story", default="last-couple-standing", help="for a new file")
    options = parser.parse_args()
    configure_logs("error", "writer")
    with Desk() as desk:
        threading.Thread(target=desk.serve_forever, daemon=True).start()
        print(desk.url, flush=True)
        try:
            asyncio.run(Recorder(options.file, options.story, desk.ask).record())
        finally:
            desk.questions.put("The recording is over.")
            desk.shutdown()


if __name__ == "__main__":
    main()
