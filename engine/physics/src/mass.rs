//! Volume, centre of mass and inertia by the divergence theorem: a closed surface is a sum of signed
//! tetrahedra that share an apex.

use glam::{DMat3, DVec3};

/// Of a solid whose density is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// In m³.
    pub volume: f64,
    /// The centre of mass.
    pub centre: DVec3,
    /// The inertia tensor about the centre of mass. Times a density, it is in kg·m².
    pub inertia: DMat3,
}

impl MassProperties {
    /// The triangles run anticlockwise from outside.
    pub(crate) fn of(triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let mut triangles = triangles.peekable();
        // An apex on the surface keeps the sums exact far from the origin.
        let apex = triangles.peek().map_or(DVec3::ZERO, |corners| corners[0]);
        let (mut volume, mut moment, mut covariance) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner - apex);
            let (own, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += own;
            moment += sum * (own / 4.0);
            covariance += (outer(a) + outer(b) + outer(c) + outer(sum)) * (own / 20.0);
        }
        let centre = if volume == 0.0 { DVec3::ZERO } else { moment / volume };
        covariance -= outer(centre) * volume;
        let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
        Self { volume, centre: apex + centre, inertia: DMat3::IDENTITY * trace - covariance }
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
