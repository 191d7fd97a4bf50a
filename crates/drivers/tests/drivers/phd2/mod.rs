mod connection;
mod mock;
mod recordings;
mod settling;
