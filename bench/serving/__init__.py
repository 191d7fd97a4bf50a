"""The parts of the daemon benchmark."""
