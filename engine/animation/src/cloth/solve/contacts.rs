//! Collisions with the body. A broad phase pairs particles with hulls once in a stride, and each
//! substep tests those pairs against hulls that have moved part of the way.

use glam::{Affine3A, Vec3A};

use super::hull::Hull;
use super::particles::{Particles, Stride};

/// How much a particle's velocity may change within a stride and its contacts still be found, in m/s.
const SURPRISE: f32 = 4.0;

struct NearHull<'a> {
    hull: &'a Hull,
    /// At the stride's start and end.
    poses: [Affine3A; 2],
    /// Each with its margin in the hull's own units, as a bone may be scaled.
    particles: Vec<(usize, f32)>,
}

pub struct Contacts<'a>(Vec<NearHull<'a>>);

impl<'a> Contacts<'a> {
    pub fn find(particles: &Particles, stride: &Stride<'a>) -> Self {
        let Particles { positions, velocities, .. } = particles;
        let slack = stride.level.margin + SURPRISE * stride.seconds / stride.metres;
        let near = stride.hulls.iter().filter_map(|hull| {
            let poses = stride.palettes.map(|palette| hull.pose(palette));
            let scales = poses.map(|pose| pose.matrix3.determinant().abs().cbrt());
            // A bone is scaled to nothing to hide its part.
            let scale = Some(scales[0].min(scales[1])).filter(|scale| *scale > 1e-3)?;
            let [from, to] = poses.map(|pose| pose.inverse());
            let particles = stride.level.free.iter().copied().filter(|at| {
                let ahead = positions[*at] + velocities[*at] * stride.seconds;
                let path = [from.transform_point3a(positions[*at]), to.transform_point3a(ahead)];
                hull.is_near(path, slack / scale)
            });
            let particles = particles.map(|at| (at, stride.level.margins[at] / scale));
            Some(NearHull { hull, poses, particles: particles.collect() })
        });
        Self(near.filter(|near| !near.particles.is_empty()).collect())
    }

    /// `progress` runs from 0 to 1 through the stride.
    pub fn solve(&self, positions: &mut [Vec3A], progress: f32) {
        for NearHull { hull, poses: [from, to], particles } in &self.0 {
            let pose = Affine3A {
                matrix3: from.matrix3 * (1.0 - progress) + to.matrix3 * progress,
                translation: from.translation.lerp(to.translation, progress),
            };
            let Some(inverse) = Some(pose.inverse()).filter(Affine3A::is_finite) else { continue };
            for (at, margin) in particles {
                if let Some(push) = hull.push(inverse.transform_point3a(positions[*at]), *margin) {
                    positions[*at] += pose.matrix3 * push;
                }
            }
        }
    }
}
