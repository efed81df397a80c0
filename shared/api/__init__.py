"""The records that services pass to one another and show to clients."""
