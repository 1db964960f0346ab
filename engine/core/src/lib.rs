//! What every Rainshadow crate shares: ids, the clock, bounds, a byte codec, TOML fields and errors.
