"""The Python client of the gateway.

Whatever goes wrong is one of two errors: `Refusal`, whose `problem` says what was turned down and
why, or `Unavailable`, when the server stayed out of reach for longer than the client's patience.
"""

from fablewire.client.playthrough import Playthrough
from fablewire.client.server import Client
from fablewire.client.telling import Piece, Telling
from fablewire.shared.errors import Refusal, Unavailable

__all__ = ["Client", "Piece", "Playthrough", "Refusal", "Telling", "Unavailable"]
