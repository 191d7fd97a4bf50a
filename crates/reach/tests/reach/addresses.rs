//! Addresses are only classed here. None is connected to.

use reach::Origin;
use reach::network::is_on_the_internet;

use crate::assert_says;

#[test]
fn no_private_reserved_or_tunnelled_address_counts_as_the_internet() {
    let outside = "0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.8.8.8 169.254.1.1 172.31.0.1 192.0.0.8 192.168.0.1 \
        198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 \
        2001::1 2002:a00:1::1 fd00::1 fe80::1 fec0::1 ff02::1";
    for address in outside.split_whitespace() {
        assert!(!is_on_the_internet(address.parse().unwrap()), "{address}");
    }
    for address in ["203.0.113.9", "::ffff:203.0.113.9", "64:ff9b::203.0.113.9", "2001:db8::9"] {
        assert!(is_on_the_internet(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn an_origin_is_written_as_a_browser_writes_it() {
    for (typed, written) in [
        ("HTTPS://Rig.Example:443/", "https://rig.example"),
        ("https://rig.example:8443/mcp/", "https://rig.example:8443"),
        ("http://[::1]:4242/mcp", "http://[::1]:4242"),
        ("http://mcp", "http://mcp"),
    ] {
        assert_eq!(Origin::of_server(typed).unwrap().to_string(), written);
    }
}

#[test]
fn what_is_no_origin_is_refused_with_the_cause_and_without_its_password() {
    for (typed, cause) in [
        ("rig.example", "no http or https"),
        ("ftp://rig.example", "no http or https"),
        ("https://rig.example/telescope", "under a path"),
        ("https://me:hunter2@rig.example", "a password"),
        ("https://rig\"$(id).example", "no host name"),
    ] {
        let refusal = typed.parse::<Origin>().unwrap_err().to_string();
        assert_says(&refusal, cause);
        assert!(!refusal.contains("hunter2"));
    }
}
