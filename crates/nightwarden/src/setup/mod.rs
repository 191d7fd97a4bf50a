//! Setting a rig up, for the command and the app alike.
//!
//! `search` finds the devices, `plan` joins them with the owner's answers and the present
//! configuration, and `edit` and `save` turn the plan into the file.

mod choice;
pub mod coordinates;
mod edit;
mod in_app;
pub mod phone;
mod plan;
mod save;
mod search;
mod summary;

pub use in_app::InApp;
pub use plan::Plan;
pub use save::Draft;
pub use search::{Findings, probe, search};
