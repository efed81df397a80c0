"""Games whose every reply is model-written, from its prompt alone, and played again in order.

`writer.py` says how to record one.
"""
