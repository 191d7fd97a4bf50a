"""The parts of the benchmark of a run."""
