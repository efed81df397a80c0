"""The measures that both tests and benchmarks take."""
