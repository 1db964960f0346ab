//! One connection from a client's side: datagrams in, and acknowledgements and inputs out.

use rainshadow_core::codec::Parsed;

use super::decoder::{Decoder, Received};
use crate::game::transport::Link;
use crate::game::wire::bits::BitWriter;
use crate::game::wire::control::{ToClient, Welcome};
use crate::game::wire::decode;
use crate::game::wire::input::{InputPacket, PackedInput};

/// A datagram goes up in one tick of so many.
const INTERVAL: f64 = 2.0;

pub struct Session {
    pub link: Link,
    pub decoder: Decoder,
    /// Its inputs are those that the server has not acknowledged.
    packet: InputPacket,
    ticks_since_sent: f64,
    /// In ticks: from making an input to hearing that it has come.
    pub round_trip: f64,
}

impl Session {
    /// The link's first message has come.
    pub fn begin(link: Link) -> Parsed<(Self, Welcome)> {
        let ToClient::Welcome(welcome) = decode(&link.take_message().unwrap_or_default())? else {
            return Err("it does not begin with a welcome".into());
        };
        if welcome.tick > u32::MAX / 2
            || welcome.journal >= 1 << 56
            || !(0.0..=100.0).contains(&welcome.top_speed)
        {
            return Err("a number in its welcome is out of range".into());
        }
        let (decoder, packet) = (Decoder::new(welcome.journal), InputPacket::default());
        Ok((Self { link, decoder, packet, ticks_since_sent: 0.0, round_trip: 6.0 }, *welcome))
    }

    pub fn receive(&mut self) -> Parsed<Received> {
        let mut received = Received::default();
        while let Some(bytes) = self.link.take_datagram() {
            self.decoder.read(&bytes, &mut received)?;
        }
        let known =
            received.verdict.and_then(|verdict| verdict.received.checked_sub(self.packet.first));
        if let Some(known) = known.filter(|known| *known > 0) {
            if known as usize > self.packet.inputs.len() {
                return Err("it answers inputs that were never sent".into());
            }
            self.packet.inputs.drain(..known as usize);
            self.packet.first += known;
            self.round_trip += (self.packet.inputs.len() as f64 - self.round_trip) / 16.0;
        }
        Ok(received)
    }

    pub fn add_input(&mut self, input: PackedInput) {
        self.packet.inputs.push(input);
    }

    pub fn unacknowledged_inputs(&self) -> usize {
        self.packet.inputs.len()
    }

    /// Sends a datagram, if one is due once so many more `ticks` have passed.
    pub fn send(&mut self, ticks: f64) {
        self.ticks_since_sent += ticks;
        if self.ticks_since_sent >= INTERVAL - 0.1 {
            let mut to = BitWriter::default();
            (self.packet.acknowledgement, self.ticks_since_sent) =
                (self.decoder.acknowledgement, 0.0);
            self.packet.write(&mut to);
            self.link.outlet.send_datagram(to.bytes());
        }
    }
}
