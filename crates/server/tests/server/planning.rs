//! Planning a night, and reporting on one.
