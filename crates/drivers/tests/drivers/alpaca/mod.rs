mod accessories;
mod camera;
mod connection;
mod images;
mod mock;
mod mount;
pub mod simulators;
mod survey;
mod weather;
