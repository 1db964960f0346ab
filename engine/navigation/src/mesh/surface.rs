//! The heights of a tile. Voxels are too coarse to put feet on, so it keeps a grid of the terrain, and the
//! true height of every other surface at the middle of each column.

use glam::{DVec2, IVec2};

/// The height of a floor at the middle of a column.
#[derive(Clone, Copy)]
pub struct FloorSample {
    /// From [`Surface::column`].
    pub column: u32,
    pub height: f32,
}

#[derive(Default)]
pub struct Surface {
    /// The tile's, in columns.
    pub side: u16,
    /// Heights that differ by less than this many metres are of one floor.
    pub step: f32,
    /// At every [`Self::STRIDE`]th corner of a column, north row first.
    pub ground: Box<[f32]>,
    /// In the order of their columns.
    pub floors: Box<[FloorSample]>,
}

fn bilinear([near, east, south, far]: [f32; 4], share: DVec2) -> f64 {
    let between = |from: f64, to: f64, share: f64| from + (to - from) * share;
    let [north, south] =
        [(near, east), (south, far)].map(|(a, b)| between(a.into(), b.into(), share.x));
    between(north, south, share.y)
}

const SQUARE: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

impl Surface {
    pub const STRIDE: u16 = 4;

    /// Numbers the columns of a tile, and one more on every side.
    pub fn column(side: u16, at: IVec2) -> u32 {
        ((at.y + 1) * (i32::from(side) + 2) + at.x + 1) as u32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ground[..]) + size_of_val(&self.floors[..])
    }

    /// `at` is in columns. It is the height of the floor that is nearest to `floor`, or with `None` that of
    /// the terrain and of whatever low things lie on it.
    #[inline]
    pub fn height(&self, at: DVec2, floor: Option<f64>) -> f64 {
        let at = at.clamp(DVec2::ZERO, DVec2::splat(self.side.into()));
        let (squares, within) = (i32::from(self.side / Self::STRIDE), at / f64::from(Self::STRIDE));
        let first = within.as_ivec2().min(IVec2::splat(squares - 1));
        let corner = |at: IVec2| self.ground[(at.y * (squares + 1) + at.x) as usize];
        let ground = bilinear(SQUARE.map(|step| corner(first + step)), within - first.as_dvec2());
        if self.floors.is_empty() {
            floor.unwrap_or(ground)
        } else {
            self.on_floors(at, ground, floor)
        }
    }

    fn on_floors(&self, at: DVec2, ground: f64, floor: Option<f64>) -> f64 {
        let first = (at + 0.5).as_ivec2() - 1;
        let columns = SQUARE.map(|step| {
            let column = Self::column(self.side, first + step);
            let from = &self.floors[self.floors.partition_point(|at| at.column < column)..];
            &from[..from.iter().take_while(|at| at.column == column).count()]
        });
        let anchor = floor.map_or(ground as f32, |height| {
            nearest(columns.into_iter().flatten(), height as f32).unwrap_or(height as f32)
        });
        let is_level = |height: &f32| (height - anchor).abs() <= self.step;
        let fallback = Some(ground as f32).filter(is_level).unwrap_or(anchor);
        let heights =
            columns.map(|own| nearest(own.iter(), anchor).filter(is_level).unwrap_or(fallback));
        bilinear(heights, at - 0.5 - first.as_dvec2())
    }
}

fn nearest<'a>(samples: impl Iterator<Item = &'a FloorSample>, to: f32) -> Option<f32> {
    samples.map(|at| at.height).min_by(|a, b| (a - to).abs().total_cmp(&(b - to).abs()))
}
