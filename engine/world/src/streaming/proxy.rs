//! An HLOD proxy: one small mesh that stands for many objects.
//!
//! It is made by vertex clustering (Rossignac and Borrel 1993), which unlike edge collapse merges
//! separate objects, drops those below its grid, and takes time in proportion to its input.

use std::ops::Range;

use glam::{DAffine3, DVec3, I64Vec3, U16Vec3};
use rainshadow_asset::model::CollisionMesh;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::geometry::Bounds;
use rustc_hash::{FxHashMap, FxHashSet};

/// Its vertices then fit 16-bit indices.
const MAX_TRIANGLES: usize = 12_000;

/// What a face does besides showing. In this order, the faces that cast shadows lie together, and so
/// do those that block rain.
const DUTIES: [[bool; 2]; 4] = [[true, false], [true, true], [false, true], [false, false]];

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [DVec3; 3],
    /// sRGB, and roughness.
    pub colour: [u8; 4],
    pub flags: u8,
    /// Whether it casts a shadow, and whether it blocks rain.
    pub duty: [bool; 2],
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ProxyVertex {
    /// Across the proxy's bounds.
    position: [u16; 3],
    flags: u16,
    colour: [u8; 4],
}

/// It is flat-shaded, and shows from both sides.
pub struct Proxy {
    pub bounds: Bounds,
    pub vertices: Vec<ProxyVertex>,
    pub indices: Vec<u16>,
    /// Where the indices of each of [`DUTIES`] end.
    ends: [u32; 4],
}

/// Moves each corner to the mean of those in its cube of side `grid`, and drops the faces that
/// collapse or come to lie on another.
pub(super) fn cluster(faces: &[Face], grid: f64) -> Vec<Face> {
    let (mut numbers, mut sums) = (FxHashMap::<I64Vec3, usize>::default(), Vec::new());
    let mut join = |corner: DVec3| {
        let number = *numbers.entry((corner / grid).floor().as_i64vec3()).or_insert(sums.len());
        sums.resize(sums.len().max(number + 1), glam::DVec4::ZERO);
        sums[number] += corner.extend(1.0);
        number
    };
    let joined: Vec<_> = faces.iter().map(|face| face.corners.map(&mut join)).collect();
    let mut seen = FxHashSet::default();
    let survivor = |(face, numbers): (&Face, [usize; 3])| {
        let mut sorted = numbers;
        sorted.sort_unstable();
        let corners = numbers.map(|number| sums[number].truncate() / sums[number].w);
        (sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted))
            .then_some(Face { corners, ..*face })
    };
    faces.iter().zip(joined).filter_map(survivor).collect()
}

impl Proxy {
    /// Clusters by `grid`, or more coarsely if that leaves too much. Returns the grid that it took.
    pub(super) fn merge(faces: &[Face], mut grid: f64) -> (Option<Self>, f64) {
        let mut faces = cluster(faces, grid);
        while faces.len() > MAX_TRIANGLES {
            grid *= 1.5;
            faces = cluster(&faces, grid);
        }
        ((!faces.is_empty()).then(|| Self::from_faces(&faces)), grid)
    }

    fn from_faces(faces: &[Face]) -> Self {
        let corners = faces.iter().flat_map(|face| face.corners);
        let mut bounds: Bounds = corners.map(Bounds::of_point).collect();
        bounds.max = bounds.max.max(bounds.min + 1e-3);
        let mut proxy = Self { bounds, vertices: Vec::new(), indices: Vec::new(), ends: [0; 4] };
        let mut numbers = FxHashMap::default();
        for (end, duty) in proxy.ends.iter_mut().zip(DUTIES) {
            for Face { corners, colour, flags, .. } in faces.iter().filter(|face| face.duty == duty)
            {
                for corner in corners {
                    let place = ((corner - bounds.min) / bounds.size() * 65_535.0).round();
                    let position = place.as_u16vec3().to_array();
                    // Faces of nearly one colour share their vertices.
                    let key = (position, *flags, colour.map(|channel| channel >> 4));
                    proxy.indices.push(*numbers.entry(key).or_insert_with(|| {
                        let flags = (*flags).into();
                        proxy.vertices.push(ProxyVertex { position, flags, colour: *colour });
                        proxy.vertices.len() as u16 - 1
                    }));
                }
            }
            *end = proxy.indices.len() as u32;
        }
        proxy
    }

    /// Less the faces whose corners `is_dropped` is true of, if any are left.
    pub(super) fn without(&self, is_dropped: impl Fn([DVec3; 3]) -> bool) -> Option<Self> {
        let (mut indices, mut ends) = (Vec::new(), [0; 4]);
        for (face, triangle) in self.faces().zip(self.indices.as_chunks::<3>().0) {
            if !is_dropped(face.corners) {
                indices.extend(triangle);
                let duty = DUTIES.iter().take_while(|duty| **duty != face.duty).count();
                ends[duty..].fill(indices.len() as u32);
            }
        }
        let (bounds, vertices) = (self.bounds, self.vertices.clone());
        (!indices.is_empty()).then_some(Self { bounds, vertices, indices, ends })
    }

    pub(super) fn faces(&self) -> impl Iterator<Item = Face> {
        (0..).step_by(3).zip(self.indices.as_chunks::<3>().0).map(|(first, triangle)| {
            let vertices = triangle.map(|index| self.vertices[usize::from(index)]);
            let corner = |vertex: ProxyVertex| {
                let place = U16Vec3::from(vertex.position).as_dvec3() / 65_535.0;
                self.bounds.min + place * self.bounds.size()
            };
            Face {
                corners: vertices.map(corner),
                colour: vertices[0].colour,
                flags: vertices[0].flags as u8,
                duty: DUTIES[self.ends.partition_point(|end| *end <= first)],
            }
        })
    }

    /// From its vertices' positions, taken as 0 to 1.
    pub fn world_from_proxy(&self) -> DAffine3 {
        DAffine3::from_translation(self.bounds.min) * DAffine3::from_scale(self.bounds.size())
    }

    /// In metres from its box's least corner.
    pub(super) fn collision_mesh(&self) -> CollisionMesh {
        let scale = (self.bounds.size() / 65_535.0).as_vec3();
        let positions =
            self.vertices.iter().map(|vertex| U16Vec3::from(vertex.position).as_vec3() * scale);
        CollisionMesh::new([(positions, self.indices.iter().map(|index| u32::from(*index)))])
    }

    pub(super) fn world_from_collision(&self) -> DAffine3 {
        DAffine3::from_translation(self.bounds.min)
    }

    /// The indices of the faces that cast shadows.
    pub fn casters(&self) -> Range<u32> {
        0..self.ends[1]
    }

    /// The indices of the faces that block rain.
    pub fn roofs(&self) -> Range<u32> {
        self.ends[0]..self.ends[2]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.vertices[..]) + size_of_val(&self.indices[..])
    }

    pub(super) fn write(&self, to: &mut Writer) {
        to.put(self.bounds);
        to.list(&self.vertices);
        to.list(&self.indices);
        to.put(self.ends);
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let (bounds, vertices) = (from.get()?, from.list()?);
        let (indices, ends): (Vec<u16>, [u32; 4]) = (from.indices(vertices.len())?, from.get()?);
        let is_sound = ends.is_sorted() && ends[3] as usize == indices.len() && ends[3] > 0;
        is_sound.then_some(Self { bounds, vertices, indices, ends }).ok_or(STRAY_INDEX.into())
    }
}
