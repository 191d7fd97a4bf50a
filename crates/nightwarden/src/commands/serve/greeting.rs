//! What the daemon prints.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use crate::config::Config;
use crate::setup::phone;

/// A rig that is not set up has no name.
pub fn at_the_start(
    name: Option<&str>,
    address: SocketAddr,
    config: &Config,
    claim_code: Option<String>,
    data: &Path,
) -> io::Result<()> {
    let first_step =
        claim_code.map_or("sign in".into(), |code| format!("claim the rig with the code {code}"));
    let (state, steps) = match name {
        Some(name) => (
            format!("{name} is running"),
            "2. Under Settings → Agents, add an agent and paste its snippet into your MCP client.\n\
             3. Turn its dial to Ask before motion, ask it to slew, and approve the card.",
        ),
        None => (
            "Nightwarden is waiting to be set up".into(),
            "2. Let it find your devices, and give it your site.\n\n\
             Or stop this, and run nightwarden setup. With no gear, try nightwarden serve --sim.",
        ),
    };
    writeln!(
        io::stdout(),
        "{state}, with its data in {}\n\n1. Open {} and {first_step}\n{steps}\n\n{}Ctrl-C stops the mount and the rig.",
        data.display(),
        here(address, config),
        on_a_phone(address, config),
    )
}

pub fn after_a_save(name: &str, address: SocketAddr, config: &Config) -> io::Result<()> {
    write!(
        io::stdout(),
        "\n{name} has started from its new set-up, at {}\n{}",
        here(address, config),
        on_a_phone(address, config)
    )
}

fn here(mut address: SocketAddr, config: &Config) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    config.url_at(address)
}

fn on_a_phone(address: SocketAddr, config: &Config) -> String {
    phone::address(address, config)
        .map(|address| format!("On your phone, open {address}\n"))
        .unwrap_or_default()
}
