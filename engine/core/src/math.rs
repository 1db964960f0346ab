//! Seeded random numbers and ramps. They are our own so that a seed means the same in every release.

/// The SplitMix64 generator (Steele, Lea and Flood 2014).
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A stream that belongs to one cell of a grid, whatever order the cells are visited in.
    pub fn for_cell(seed: u64, x: i64, y: i64) -> Self {
        let column = Self(seed ^ (x as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93)).bits();
        Self(column ^ (y as u64).wrapping_mul(0xA076_1D64_78BD_642F))
    }

    /// The seed from which a new generator would go on as this one will.
    pub fn state(&self) -> u64 {
        self.0
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }
}

/// The smooth ramp from 0 at `from` to 1 at `to`, which may lie either way round.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
