//! The bundled Tycho-2 star catalogue.
