//! Time, coordinates, the Sun and Moon, and the names of targets.
