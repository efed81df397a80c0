"""The door for game clients: HTTP, events, access and limits."""
