//! Every decoder of the game's bytes, for fuzzers. None may panic, whatever it is given.

use rainshadow_world::views::objects::WorldSummary;

use super::Invite;
use super::client::decoder::{Decoder, Received};
use super::server::save::SavedGame;
use super::state::look::DatedLook;
use super::wire::control::{Hello, ToClient, ToServer};
use super::wire::decode;
use super::wire::input::InputPacket;

/// What a server reads.
pub fn from_client(bytes: &[u8]) {
    if let Ok(packet) = InputPacket::read(bytes) {
        assert!(packet.inputs.iter().all(|input| input.unpacked(6.0).velocity.length() < 6.001));
    }
    _ = (Hello::read(bytes).and_then(|hello| hello.purpose()), decode::<ToServer>(bytes));
    _ = WorldSummary::from_bytes(bytes).map(|summary| summary.difference(&summary));
}

/// What a client reads. The first byte of each datagram is its length.
pub fn from_server(mut bytes: &[u8]) {
    _ = (
        decode::<ToClient>(bytes),
        decode::<DatedLook>(bytes),
        String::from_utf8_lossy(bytes).parse::<Invite>(),
    );
    let (mut decoder, mut received) = (Decoder::new(0), Received::default());
    while let Some((length, rest)) = bytes.split_first() {
        let (datagram, after) = rest.split_at(rest.len().min(usize::from(*length)));
        _ = decoder.read(datagram, &mut received);
        bytes = after;
    }
    assert!(
        received.records.iter().all(|record| record.motion.unpacked().rotation.is_normalized())
    );
}

/// A save, with its frame and without.
pub fn save(bytes: &[u8]) {
    _ = (SavedGame::from_bytes(bytes), SavedGame::from_plain(bytes));
}
