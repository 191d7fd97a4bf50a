mod connection;
mod equipment;
mod mock;
mod recordings;
mod settling;
