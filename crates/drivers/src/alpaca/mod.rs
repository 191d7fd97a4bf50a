//! A client for an ASCOM Alpaca server.
