//! Blocks of ETC2 and EAC, which hold 4 × 4 texels. They are stored big-endian and by columns.

/// The small and the large change in brightness, for each of ETC1's tables.
const BRIGHTNESS: [[i32; 2]; 8] =
    [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];
/// Each table's four steps down. Its steps up are each one less.
const EAC_STEPS: [[i32; 4]; 16] = [
    [3, 6, 9, 15],
    [3, 7, 10, 13],
    [2, 5, 8, 13],
    [2, 4, 6, 13],
    [3, 6, 8, 12],
    [3, 7, 9, 11],
    [4, 7, 8, 11],
    [3, 5, 8, 11],
    [2, 6, 8, 10],
    [2, 5, 8, 10],
    [2, 4, 8, 10],
    [2, 5, 7, 10],
    [3, 4, 7, 10],
    [1, 2, 3, 10],
    [4, 6, 8, 9],
    [3, 5, 7, 9],
];

#[derive(Clone, Copy)]
struct Bits(u64);

impl Bits {
    /// `count` bits, of which the lowest is at `lowest`.
    fn at(self, lowest: usize, count: usize) -> i32 {
        (self.0 >> lowest) as i32 & ((1 << count) - 1)
    }
}

/// To eight bits, by repeating the highest.
fn widen(value: i32, bits: u32) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

/// The texels row by row. With `has_holes`, the block is one with a single bit of alpha.
pub(super) fn colours(block: [u8; 8], has_holes: bool) -> [[u8; 4]; 16] {
    let bits = Bits(u64::from_be_bytes(block));
    let flag = bits.at(33, 1) == 1;
    let (is_differential, is_holed) = (flag || has_holes, has_holes && !flag);
    let bases = [59, 51, 43].map(|lowest| bits.at(lowest, 5));
    let others = [0, 1, 2].map(|channel| bases[channel] + (bits.at(56 - 8 * channel, 3) ^ 4) - 4);
    // A difference that overflows selects one of the modes that ETC2 adds.
    let overflow = others.iter().position(|value| is_differential && !(0..32).contains(value));
    let shifted = |colour: [i32; 3], by: i32| colour.map(|channel| channel + by);
    let nibbles = |colour: [i32; 3]| colour.map(|channel| widen(channel, 4));
    let palettes = match overflow {
        None => {
            let halves = if is_differential {
                [bases, others].map(|colour| colour.map(|channel| widen(channel, 5)))
            } else {
                [[60, 52, 44], [56, 48, 40]].map(|places| nibbles(places.map(|at| bits.at(at, 4))))
            };
            [0, 1].map(|half| {
                let [small, large] = BRIGHTNESS[bits.at(37 - 3 * half, 3) as usize];
                let small = if is_holed { 0 } else { small };
                [small, large, -small, -large].map(|by| shifted(halves[half], by))
            })
        }
        Some(0) => {
            let first =
                nibbles([bits.at(59, 2) << 2 | bits.at(56, 2), bits.at(52, 4), bits.at(48, 4)]);
            let second = nibbles([44, 40, 36].map(|at| bits.at(at, 4)));
            let by = DISTANCES[(bits.at(34, 2) << 1 | bits.at(32, 1)) as usize];
            [[first, shifted(second, by), second, shifted(second, -by)]; 2]
        }
        Some(1) => {
            let green = bits.at(56, 3) << 1 | bits.at(52, 1);
            let first = nibbles([bits.at(59, 4), green, bits.at(51, 1) << 3 | bits.at(47, 3)]);
            let second = nibbles([43, 39, 35].map(|at| bits.at(at, 4)));
            let by = bits.at(34, 1) << 2 | bits.at(32, 1) << 1 | i32::from(first >= second);
            let by = DISTANCES[by as usize];
            [[shifted(first, by), shifted(first, -by), shifted(second, by), shifted(second, -by)];
                2]
        }
        Some(_) => return planar(bits),
    };
    std::array::from_fn(|texel| {
        let (x, y) = (texel % 4, texel / 4);
        let choice = bits.at(16 + 4 * x + y, 1) << 1 | bits.at(4 * x + y, 1);
        let half = if bits.at(32, 1) == 1 { y / 2 } else { x / 2 };
        if is_holed && choice == 2 { [0; 4] } else { opaque(palettes[half][choice as usize]) }
    })
}

fn opaque([red, green, blue]: [i32; 3]) -> [u8; 4] {
    [red, green, blue, 255].map(|channel| channel.clamp(0, 255) as u8)
}

/// A gradient, from the colours at three corners.
fn planar(bits: Bits) -> [[u8; 4]; 16] {
    let colour = |[red, green, blue]: [i32; 3]| [widen(red, 6), widen(green, 7), widen(blue, 6)];
    let origin = colour([
        bits.at(57, 6),
        bits.at(56, 1) << 6 | bits.at(49, 6),
        bits.at(48, 1) << 5 | bits.at(43, 2) << 3 | bits.at(39, 3),
    ]);
    let right = colour([bits.at(34, 5) << 1 | bits.at(32, 1), bits.at(25, 7), bits.at(19, 6)]);
    let below = colour([bits.at(13, 6), bits.at(6, 7), bits.at(0, 6)]);
    std::array::from_fn(|texel| {
        let (x, y) = (texel as i32 % 4, texel as i32 / 4);
        opaque([0, 1, 2].map(|channel| {
            let start = origin[channel];
            (x * (right[channel] - start) + y * (below[channel] - start) + 4 * start + 2) >> 2
        }))
    })
}

#[derive(Clone, Copy)]
pub(super) enum EacChannel {
    Alpha,
    Unsigned,
    Signed,
}

/// An EAC block's values row by row, from 0 to 1.
pub(super) fn channel(block: [u8; 8], kind: EacChannel) -> [f32; 16] {
    let bits = Bits(u64::from_be_bytes(block));
    let (base, scale, steps) = (bits.at(56, 8), bits.at(52, 4), EAC_STEPS[bits.at(48, 4) as usize]);
    std::array::from_fn(|texel| {
        let choice = bits.at(45 - 3 * (texel % 4 * 4 + texel / 4), 3) as usize;
        let step = if choice < 4 { -steps[choice] } else { steps[choice - 4] - 1 };
        let fine = step * (8 * scale).max(1);
        match kind {
            EacChannel::Alpha => (base + step * scale).clamp(0, 255) as f32 / 255.0,
            EacChannel::Unsigned => (8 * base + 4 + fine).clamp(0, 2047) as f32 / 2047.0,
            EacChannel::Signed => {
                let base = i32::from(block[0] as i8).max(-127);
                (8 * base + fine).clamp(-1023, 1023) as f32 / 2046.0 + 0.5
            }
        }
    })
}
