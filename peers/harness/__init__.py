"""Starts the daemon and its real peers, for the Python tests and the benchmarks."""
