//! The Alpaca client.
