//! Time, coordinates, the Sun and Moon, and the names and merits of targets.
//!
//! Everything here is a function of its arguments: nothing reads a clock, a socket or a disk.
//!
//! The astronomy uses routines and computations derived from software provided by SOFA under licence,
//! by calling the `sofars` crate. It is not itself software provided or endorsed by SOFA.

mod ephemeris;
mod equatorial;
mod horizon;
mod invalid;
mod local;
mod names;
mod night;
mod ranking;
mod sexagesimal;
mod site;
mod sky;
mod time;
mod visibility;

pub use equatorial::{Apparent, Catalogue, Equatorial, J2000, OfDate, wrap_signed};
pub use horizon::Horizon;
pub use invalid::InvalidValue;
pub use local::{Horizontal, Local};
pub use names::{Target, UnknownTarget, find_target};
pub use night::{Night, night_of};
pub use ranking::{Brief, Light, Pick, Placing, Ranking, Subject, rank, subjects};
pub use sexagesimal::parse_sexagesimal;
pub use site::Site;
pub use sky::{Sky, Twilight};
pub use time::Moment;
pub use visibility::Visibility;
