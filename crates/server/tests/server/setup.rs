//! Setting the rig up, and checking it.
