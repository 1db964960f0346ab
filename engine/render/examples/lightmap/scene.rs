//! A courtyard of blocks, and the charts that lay their faces out in the lightmap.

use rainshadow::glam::{Vec2, Vec3};

const TEXELS_PER_METRE: f32 = 28.0;
const WIDTH: f32 = 1984.0;
/// The texels around a chart that repeat its edge, so that no filter reaches the next one.
const GUTTER: f32 = 12.0;

pub struct Block {
    pub min: Vec3,
    pub max: Vec3,
    pub albedo: Vec3,
}

/// A face, and its rectangle of the lightmap.
pub struct Chart {
    corner: Vec3,
    edges: [Vec3; 2],
    pub normal: Vec3,
    albedo: Vec3,
    /// These two are in texels of mip 0.
    origin: Vec2,
    size: Vec2,
}

impl Chart {
    /// The point that a texel lights, if the texel lies in the chart or its gutter.
    pub fn point_at(&self, texel: Vec2) -> Option<Vec3> {
        let within = texel.clamp(self.origin + 0.5, self.origin + self.size - 0.5);
        let share = (within - self.origin) / self.size;
        ((texel - within).abs().max_element() <= GUTTER + 0.5).then(|| self.point(share))
    }

    fn point(&self, share: Vec2) -> Vec3 {
        self.corner + self.edges[0] * share.x + self.edges[1] * share.y
    }
}

pub struct Scene {
    pub blocks: Vec<Block>,
    pub charts: Vec<Chart>,
    /// The lightmap's, in texels.
    pub size: Vec2,
}

impl Scene {
    pub fn courtyard() -> Self {
        let (stone, ochre) = (Vec3::new(0.62, 0.58, 0.52), Vec3::new(0.7, 0.36, 0.16));
        let block = |min: [f32; 3], max: [f32; 3], albedo| Block {
            min: min.into(),
            max: max.into(),
            albedo,
        };
        let mut blocks = vec![
            block([-7.0, -0.3, -7.0], [9.0, 0.0, 9.0], Vec3::splat(0.35)),
            block([-7.0, 0.0, -7.0], [7.0, 4.5, -6.6], ochre),
            block([-7.0, 0.0, -6.6], [-6.6, 4.5, 9.0], stone),
            block([-6.6, 3.2, -6.6], [7.0, 3.5, -3.4], stone),
            block([-1.0, 0.0, 0.5], [1.4, 0.5, 2.9], stone),
            block([-0.3, 0.5, 1.2], [0.7, 2.0, 2.2], Vec3::new(0.1, 0.35, 0.5)),
        ];
        for x in [-4.0, -1.4, 1.2, 3.8, 6.4] {
            blocks.push(block([x, 0.0, -4.0], [x + 0.4, 3.2, -3.6], stone));
        }
        // A pergola, on two posts and a beam.
        for z in [0.0, 5.0] {
            blocks.push(block([-3.6, 0.0, z], [-3.4, 2.6, z + 0.2], 0.5 * ochre));
        }
        blocks.push(block([-3.6, 2.6, -0.3], [-3.4, 2.8, 5.5], 0.5 * ochre));
        for z in [0.0, 1.0, 2.0, 3.0, 4.0, 5.0] {
            blocks.push(block([-6.6, 2.8, z], [-3.0, 2.95, z + 0.2], 0.5 * ochre));
        }
        let mut charts = Vec::from_iter(blocks.iter().flat_map(faces));
        let size = pack(&mut charts);
        Self { blocks, charts, size }
    }

    /// Triangles, whose vertices are a position, an albedo and a place in the lightmap.
    pub fn vertices(&self) -> Vec<f32> {
        let mut floats = Vec::new();
        for chart in &self.charts {
            for share in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::Y, Vec2::X, Vec2::ONE] {
                floats.extend(chart.point(share).to_array());
                floats.extend(chart.albedo.to_array());
                floats.extend(((chart.origin + share * chart.size) / self.size).to_array());
            }
        }
        floats
    }
}

fn faces(block: &Block) -> [Chart; 6] {
    std::array::from_fn(|face| {
        let (axis, is_far, extent) = (face / 2, face % 2 == 1, block.max - block.min);
        let edges = [1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * extent);
        Chart {
            corner: block.min + Vec3::AXES[axis] * extent * f32::from(is_far),
            edges,
            normal: if is_far { Vec3::AXES[axis] } else { -Vec3::AXES[axis] },
            albedo: block.albedo,
            origin: Vec2::ZERO,
            size: (Vec2::from(edges.map(Vec3::length)) * TEXELS_PER_METRE).ceil(),
        }
    })
}

/// Shelf packing, from the tallest down. Returns the size that they take.
fn pack(charts: &mut [Chart]) -> Vec2 {
    charts.sort_by(|one, other| other.size.y.total_cmp(&one.size.y));
    let (mut next, mut bottom) = (Vec2::ZERO, 0.0);
    for chart in charts {
        let room = chart.size + 2.0 * GUTTER;
        if next.x + room.x > WIDTH {
            next = Vec2::new(0.0, bottom);
        }
        chart.origin = next + GUTTER;
        next.x += room.x;
        bottom = f32::max(bottom, next.y + room.y);
    }
    Vec2::new(WIDTH, bottom)
}
