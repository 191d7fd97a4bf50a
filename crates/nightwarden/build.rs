//! Notes when the program was built, since a clock that reads earlier than that is wrong.

use std::time::{SystemTime, UNIX_EPOCH};

#[expect(clippy::disallowed_methods, reason = "this is the builder's clock, not the rig's")]
fn main() {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().to_string();
    println!("cargo::rustc-env=BUILT_AT={}", std::env::var("SOURCE_DATE_EPOCH").unwrap_or_else(|_| now()));
    println!("cargo::rerun-if-env-changed=SOURCE_DATE_EPOCH");
    println!("cargo::rerun-if-changed=Cargo.toml");
}
