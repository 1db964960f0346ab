//! Each particle's frame, from a least-squares fit of the deformation gradient to its neighbours.
//! Blending the frames of a triangle's corners bends what it carries smoothly, as in Phong
//! deformation (James 2020). The fit needs no consistent winding, which sewn panels often lack.

use glam::{Mat2, Mat3A, Vec2, Vec3, Vec3A};

use crate::surface::Surface;

pub struct FrameStencils {
    /// Each particle's neighbours, with their weights in the two tangents.
    terms: Vec<(u32, Vec2)>,
    /// Where each particle's terms start, and where the last's end.
    starts: Vec<u32>,
}

impl FrameStencils {
    pub fn new(surface: &Surface) -> Self {
        let (mut terms, mut starts) = (Vec::new(), vec![0]);
        for ((centre, fan), ring) in
            surface.positions.iter().zip(surface.fans()).zip(surface.rings())
        {
            let normals = fan.iter().map(|triangle| surface.normal(surface.triangles[*triangle]));
            let normal = normals.fold(Vec3::ZERO, |sum, next| sum + next * sum.dot(next).signum());
            let (u, v) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
            let flat = |other: &usize| {
                let offset = surface.positions[*other] - *centre;
                Vec2::new(offset.dot(u), offset.dot(v))
            };
            let moments = ring.iter().map(flat).map(|at| Mat2::from_cols(at * at.x, at * at.y));
            let inverse = Some(moments.sum::<Mat2>().inverse()).filter(Mat2::is_finite);
            let weights = |other| inverse.unwrap_or(Mat2::ZERO) * flat(other);
            terms.extend(ring.iter().map(|other| (*other as u32, weights(other))));
            starts.push(terms.len() as u32);
        }
        Self { terms, starts }
    }

    #[inline]
    fn tangents(&self, particle: usize, position: impl Fn(usize) -> Vec3A) -> [Vec3A; 2] {
        let centre = position(particle);
        let terms = &self.terms[self.starts[particle] as usize..self.starts[particle + 1] as usize];
        terms.iter().fold([Vec3A::ZERO; 2], |[u, v], (other, weights)| {
            let offset = position(*other as usize) - centre;
            [u + offset * weights.x, v + offset * weights.y]
        })
    }

    #[inline]
    pub fn normal(&self, particle: usize, position: impl Fn(usize) -> Vec3A) -> Vec3A {
        let [u, v] = self.tangents(particle, position);
        u.cross(v).normalize_or(Vec3A::Z)
    }

    /// A rotation, whose columns are two tangents and the normal.
    #[inline]
    pub fn frame(&self, particle: usize, position: impl Fn(usize) -> Vec3A) -> Mat3A {
        let [u, v] = self.tangents(particle, position);
        let Some(normal) = u.cross(v).try_normalize() else { return Mat3A::IDENTITY };
        // Both tangents have a say, as in the polar decomposition.
        let tangent = (u + v.cross(normal)).normalize_or(Vec3A::X);
        Mat3A::from_cols(tangent, normal.cross(tangent), normal)
    }
}
