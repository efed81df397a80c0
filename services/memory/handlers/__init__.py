"""What memory does with each message. A handler is one transaction."""
