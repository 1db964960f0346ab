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

/// Of a body.
#[derive(Clone, Copy)]
pub struct Mass {
    pub kilograms: f64,
    pub centre: DVec3,
    /// About that centre, in kg·m².
    pub inertia: DMat3,
}

impl Mass {
    /// Of solids together, each with its density, by the parallel axis theorem.
    pub fn of(solids: impl Iterator<Item = (MassProperties, f64)> + Clone) -> Self {
        let weights = solids.clone().map(|(solid, density)| (solid.volume * density, solid.centre));
        let kilograms: f64 = weights.clone().map(|(own, _)| own).sum();
        let centre = weights.map(|(own, at)| at * own).sum::<DVec3>() / kilograms;
        let about_centre = |(solid, density): (MassProperties, f64)| {
            let arm = solid.centre - centre;
            (solid.inertia + (DMat3::IDENTITY * arm.length_squared() - outer(arm)) * solid.volume)
                * density
        };
        Self { kilograms, centre, inertia: solids.map(about_centre).sum() }
    }
}

pub fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
