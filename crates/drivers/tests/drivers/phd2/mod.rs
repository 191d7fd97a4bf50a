mod connection;
mod mock;
mod recordings;
