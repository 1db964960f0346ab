//! Keeping the share of its card that a cut-out covers, at every distance.
//!
//! The shader tests alpha after filtering, so counting the texels that pass is not enough: a lone
//! texel at the cutoff shows nothing. Each mip's alpha is instead fitted by sampling it as the GPU
//! does, alone and halfway to the mip before.

use super::span;

/// How far the coverage between two mips may stray before contrast is traded for it.
const TOLERANCE: f32 = 0.08;
/// The last texel is all or nothing. Cards this full overlap to look solid, as in a crown.
const SOLID_FROM: f32 = 0.15;
/// A line that fills less than this of its texels is too thin to draw whole.
const FAINT: f32 = 0.4;
/// Of alpha, on either side of the cutoff, so that rounding and compression do not cross it.
const LEAST_RANGE: f32 = 6.0;
/// Steps of the plastic number, which spread points evenly over a square.
const SPREAD: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// Rewrites the alpha of every mip but the first, which is of `size`.
pub(super) fn keep(mips: &mut [Vec<[u8; 4]>], size: [usize; 2], cutoff: u8) {
    let Some((first, rest)) = mips.split_first_mut() else { return };
    let share = first.iter().filter(|texel| texel[3] >= cutoff).count() as f32 / first.len() as f32;
    if share == 0.0 || share == 1.0 {
        return;
    }
    // Enough for about a thousand to be covered.
    let count = (1000.0 / share).clamp(4096.0, 65_536.0) as usize;
    let level = f32::from(cutoff) - 0.5;
    let probes = Probe::spread(count, size, |index| first[index][3].into());
    let mut finer = Vec::from_iter(probes.iter().map(|probe| probe.filter(|alpha| alpha)));
    let target = coverage(finer.iter().copied(), level).max(0.5 / count as f32);

    let mut plane = Plane::halve(size, |index| f32::from(first[index][3] >= cutoff));
    for mip in rest {
        if let [last] = &mut mip[..] {
            // So near the cutoff, it leaves the mip before to decide for as long as that counts.
            last[3] = if target >= SOLID_FROM { cutoff } else { cutoff - 1 };
            break;
        }
        let scores = plane.dithered();
        let probes = Probe::spread(count, plane.size, |index| scores[index]);
        let curve = Fit { probes: &probes, finer: &finer, level, target }.curve();
        mip.iter_mut().zip(scores).for_each(|(texel, score)| texel[3] = curve.alpha(score) as u8);
        finer = curve.sample(&probes).collect();
        plane = Plane::halve(plane.size, |index| plane.shares[index]);
    }
}

fn coverage(alphas: impl ExactSizeIterator<Item = f32>, level: f32) -> f32 {
    let count = alphas.len() as f32;
    alphas.filter(|alpha| *alpha >= level).count() as f32 / count
}

/// The share of each texel of a mip that the first mip covers.
struct Plane {
    size: [usize; 2],
    shares: Vec<f32>,
}

impl Plane {
    fn halve([width, height]: [usize; 2], share: impl Fn(usize) -> f32) -> Self {
        let size @ [across, down] = [width, height].map(|side| (side / 2).max(1));
        let mean = |index: usize| {
            let (columns, rows) =
                (span(index % across, across, width), span(index / across, down, height));
            let count = (columns.len() * rows.len()) as f32;
            rows.flat_map(|y| columns.clone().map(move |x| y * width + x)).map(&share).sum::<f32>()
                / count
        };
        Self { size, shares: (0..across * down).map(mean).collect() }
    }

    /// A pattern finer than a texel averages to an even grey, of which any threshold shows all or
    /// none. Dither makes up the contrast that each texel's neighbourhood lacks.
    fn dithered(&self) -> Vec<f32> {
        let [width, height] = self.size;
        let score = |(index, &share): (usize, &f32)| {
            let room = share.min(1.0 - share);
            if room <= 0.0 {
                return share;
            }
            let (x, y) = (index % width, index / width);
            let at = |x: usize, y: usize| self.shares[y % height * width + x % width];
            let range = |[a, b]: [f32; 2]| (share.min(a).min(b), share.max(a).max(b));
            let across = range([at(x + width - 1, y), at(x + 1, y)]);
            let down = range([at(x, y + height - 1), at(x, y + 1)]);
            let contrast = match across.1.max(down.1) {
                // A faint line is even along its length, and lasts better as dashes.
                ..FAINT => (across.1 - across.0).min(down.1 - down.0),
                fullest => fullest - across.0.min(down.0),
            };
            let noise = (x as f64 * SPREAD[0] + y as f64 * SPREAD[1]).fract() as f32;
            share + (room - contrast).max(0.0) * (2.0 * noise - 1.0)
        };
        self.shares.iter().enumerate().map(score).collect()
    }
}

/// The four texels of a bilinear sample.
struct Probe {
    values: [f32; 4],
    weights: [f32; 4],
}

impl Probe {
    /// The places are the same in every mip.
    fn spread(count: usize, size: [usize; 2], value: impl Fn(usize) -> f32) -> Vec<Self> {
        let probe = |number: usize| {
            let [([left, right], x), ([top, bottom], y)] = [0, 1].map(|axis| {
                let side = size[axis];
                let place = ((number as f64 * SPREAD[axis]).fract() + 1.0) * side as f64 - 0.5;
                ([place as usize % side, (place as usize + 1) % side], place.fract() as f32)
            });
            let texels = [(left, top), (right, top), (left, bottom), (right, bottom)];
            Self {
                values: texels.map(|(x, y)| value(y * size[0] + x)),
                weights: [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y],
            }
        };
        (0..count).map(probe).collect()
    }

    fn filter(&self, alpha: impl Fn(f32) -> f32) -> f32 {
        let ([a, b, c, d], weights) = (self.values, self.weights);
        alpha(a) * weights[0]
            + alpha(b) * weights[1]
            + alpha(c) * weights[2]
            + alpha(d) * weights[3]
    }
}

/// From a texel's score to its alpha.
#[derive(Clone, Copy)]
struct Curve {
    /// The alpha at which the test passes.
    level: f32,
    /// The score that gets that alpha.
    threshold: f32,
    /// Two mips' sparse specks seldom coincide, so their blend loses both. Above zero, this draws
    /// clear texels towards the level, so that either mip's specks show. Below, it draws solid ones.
    skew: f32,
}

impl Curve {
    /// A whole number from 0 to 255.
    fn alpha(self, score: f32) -> f32 {
        let Self { level, threshold, skew } = self;
        let excess = score - threshold;
        let offset = if excess < 0.0 {
            excess * level / threshold * (1.0 - skew.max(0.0))
        } else {
            let room = 255.0 - level;
            let gain = (level / threshold).max(room / (1.0 - threshold));
            (excess * gain).min(room) * (1.0 + skew.min(0.0))
        };
        f32::from((level + offset + 0.5) as u8)
    }

    fn sample(self, probes: &[Probe]) -> impl ExactSizeIterator<Item = f32> {
        probes.iter().map(move |probe| probe.filter(|score| self.alpha(score)))
    }
}

struct Fit<'a> {
    probes: &'a [Probe],
    /// The alpha of the mip before, at each probe.
    finer: &'a [f32],
    level: f32,
    target: f32,
}

impl Fit<'_> {
    fn curve(&self) -> Curve {
        let shortfall = |curve: Curve| {
            let halfway = curve.sample(self.probes).zip(self.finer).map(|(a, b)| a.midpoint(*b));
            1.0 - coverage(halfway, self.level) / self.target
        };
        let most = |range: f32| (1.0 - LEAST_RANGE / range).max(0.0);
        let plain = self.with_skew(0.0);
        let range = match shortfall(plain) {
            share if share > TOLERANCE => [0.0, most(self.level)],
            share if share < -TOLERANCE => [-most(255.0 - self.level), 0.0],
            _ => return plain,
        };
        self.with_skew(bisect(range, 4, |skew| shortfall(self.with_skew(skew)) > 0.0))
    }

    /// The curve with which this mip alone covers the target.
    fn with_skew(&self, skew: f32) -> Curve {
        let curve = |power: f32| Curve { level: self.level, threshold: power.exp2(), skew };
        let is_too_full =
            |power| coverage(curve(power).sample(self.probes), self.level) > self.target;
        curve(bisect([-16.0, 0.0], 11, is_too_full))
    }
}

fn bisect([mut low, mut high]: [f32; 2], steps: u32, is_too_low: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..steps {
        let middle = low.midpoint(high);
        *if is_too_low(middle) { &mut low } else { &mut high } = middle;
    }
    low.midpoint(high)
}
