//! From the text of an option to its value.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;

use rainshadow_world::glam::DVec3;

pub fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

pub fn triple(text: &str) -> Result<DVec3, &'static str> {
    numbers(text).map(DVec3::from_array).ok_or("expected three numbers with commas between")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, 0 or more")
}

pub fn simulated_seconds(text: &str) -> Result<Duration, &'static str> {
    let span = seconds(text).ok().filter(|span| *span <= Duration::from_secs(86_400));
    span.ok_or("expected a number of seconds, from 0 to 86400")
}

pub fn assignment(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("expected KEY=VALUE") }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

pub fn socket(text: &str, usual_port: u16) -> Result<SocketAddr, String> {
    // The resolver would take a bare port for an address.
    if text.parse::<u32>().is_ok() {
        return Err(format!("expected a host before the port, as in 127.0.0.1:{text}"));
    }
    let text = text.strip_prefix('[').and_then(|own| own.strip_suffix(']')).unwrap_or(text);
    let found = match text.parse::<IpAddr>().is_ok() || !text.contains(':') {
        true => (text, usual_port).to_socket_addrs(),
        false => text.to_socket_addrs(),
    };
    let first = found.ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("expected an address of this machine, such as 127.0.0.1:4780".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_lack_its_port_but_not_its_host() {
        for (text, whole) in [("[::1]", "[::1]:7"), ("::1", "[::1]:7"), ("[::1]:9", "[::1]:9")] {
            assert_eq!(socket(text, 7).unwrap().to_string(), whole);
        }
        assert!(socket("4781", 7).unwrap_err().contains("127.0.0.1:4781"));
    }
}
