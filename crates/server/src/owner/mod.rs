//! Who the owner is, and the door that only they pass.

mod account;
mod cookies;
mod door;
mod notes;
mod password;
mod sign_ins;
mod throttle;

pub use account::{Account, AccountError};
pub(crate) use account::{Caller, SignIn};
pub(crate) use cookies::{DEVICE_COOKIE, cookie, set_cookies, unset_session_cookie};
pub(crate) use door::{Session, is_open, require_owner};
pub(crate) use sign_ins::SignInView;
