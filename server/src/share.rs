//! `rainshadow share`: the asset server.

use std::io::Write;
use std::net::Ipv4Addr;

use rainshadow_net::share::ShareServer;

use crate::Result;
use crate::cli::{ShareArguments, USUAL_SHARE_PORT};

pub fn run(arguments: &ShareArguments) -> Result<()> {
    let start = |listen| ShareServer::start(&arguments.folder, listen);
    let on_loopback = |port| start((Ipv4Addr::LOCALHOST, port).into());
    let server = match arguments.listen {
        Some(listen) => start(listen),
        // A server that comes back on the same port is found again by its clients.
        None => on_loopback(USUAL_SHARE_PORT).or_else(|_| on_loopback(0)),
    }?;
    let (sender, interrupts) = std::sync::mpsc::channel();
    ctrlc::set_handler(move || _ = sender.send(()))?;
    writeln!(std::io::stdout(), "{}", server.address())?;
    match server.socket().ip() {
        host if host.is_loopback() => {
            log::info!("to save edits too, open {}", server.address_with_token())
        }
        host if host.is_unspecified() => {
            log::info!("on other machines, put this one's name in place of the loopback address")
        }
        _ => {}
    }
    Ok(interrupts.recv()?)
}
