//! Clients for real gear.
