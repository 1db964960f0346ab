//! Decals placed by a rule. None is stored: each follows from the seed and its cell of a grid.

use glam::{DVec2, Vec2};
use rainshadow_asset::mask::Mask;
use rainshadow_asset::material::Material;
use rainshadow_asset::mesh::Mesh;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;

use super::{DECAL_SIZES, DecalEntry, DecalGeometry, DecalPlacement, DecalShape};
use crate::terrain::Heightfield;

/// The limit on `density × largest size²`. It bounds the decals in a page, whatever its mip.
const MAX_OVERLAP: f64 = 16.0;
/// How much lighter or darker than their material scattered meshes may be.
const SHADE_SPREAD: f32 = 0.25;

/// A rule that scatters decals, turned at random, over the terrain.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scatter {
    material: Material,
    order: i32,
    rule: ScatterRule,
}

#[derive(Clone, Debug)]
pub(crate) struct ScatterRule {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) density: f64,
    pub(crate) sizes: [f64; 2],
    pub(crate) slope: [f64; 2],
    pub(crate) altitude: [f64; 2],
    pub(crate) mask: Option<Mask>,
    pub(crate) seed: u64,
    pub area: Area,
}

impl Scatter {
    /// Scatters `density` flat decals a square metre, each one metre square.
    pub fn new(material: impl Into<Material>, density: f64) -> Self {
        let rule = ScatterRule {
            meshes: Vec::new(),
            density,
            sizes: [1.0; 2],
            slope: [0.0, 90.0],
            altitude: [-1e9, 1e9],
            mask: None,
            seed: 0,
            area: Area::around(DVec2::ZERO, DVec2::ZERO),
        };
        Self { material: material.into(), order: 0, rule }
    }

    /// Adds a mesh to those that each decal picks from. With none, the decals are flat.
    pub fn mesh(mut self, mesh: Mesh) -> Self {
        self.rule.meshes.push(mesh);
        self
    }

    /// Sets the range of the decals' longer side, in metres. Small ones are the commoner.
    pub fn size(mut self, smallest: f64, largest: f64) -> Self {
        self.rule.sizes = [smallest, largest];
        self
    }

    /// Keeps to ground that slopes between two angles.
    pub fn slope(mut self, min: f64, max: f64) -> Self {
        self.rule.slope = [min, max];
        self
    }

    /// Keeps to ground between two heights.
    pub fn altitude(mut self, min: f64, max: f64) -> Self {
        self.rule.altitude = [min, max];
        self
    }

    /// Thins the decals by the red of a texture that is stretched over the terrain.
    pub fn mask(self, texture: &Texture) -> Self {
        self.with_mask(Mask::from_channel(texture, 0))
    }

    pub(crate) fn with_mask(mut self, mask: Mask) -> Self {
        self.rule.mask = Some(mask);
        self
    }

    /// Picks another arrangement. Rules with one seed and density put their decals in one place.
    pub fn seed(mut self, seed: u64) -> Self {
        self.rule.seed = seed;
        self
    }

    /// As [`Decal::order`](super::Decal::order).
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    pub(crate) fn into_entry(self, terrain_size: DVec2) -> Result<DecalEntry> {
        let ScatterRule { density, sizes, slope, altitude, .. } = self.rule;
        check_range("scatter density", density, 1e-9..=10_000.0)?;
        check_range("smallest scatter size", sizes[0], DECAL_SIZES)?;
        check_range("largest scatter size", sizes[1], sizes[0]..=*DECAL_SIZES.end())?;
        check_range("least scatter slope", slope[0], 0.0..=90.0)?;
        check_range("greatest scatter slope", slope[1], slope[0]..=90.0)?;
        check_range("least scatter altitude", altitude[0], -1e9..=1e9)?;
        check_range("greatest scatter altitude", altitude[1], altitude[0]..=1e9)?;
        if density * sizes[1] * sizes[1] > MAX_OVERLAP {
            let cause = format!(
                "density × largest size² is over {MAX_OVERLAP}; use a ground layer instead"
            );
            return Err(Error::argument("scatter density", cause));
        }
        let rule = ScatterRule { area: Area::between(DVec2::ZERO, terrain_size), ..self.rule };
        Ok(DecalEntry {
            material: self.material,
            order: self.order,
            shape: DecalShape::Scatter(rule.into()),
        })
    }
}

impl ScatterRule {
    pub fn largest(&self) -> f32 {
        self.sizes[1] as f32
    }

    /// The decals that touch `area` and are larger than `texel`, in an order that no area changes.
    /// `aspect` is a flat decal's shape.
    pub fn place(
        &self,
        area: Area,
        texel: f64,
        aspect: Vec2,
        heights: &Heightfield,
        seed: u64,
    ) -> Vec<DecalGeometry<'_>> {
        let Some(centres) = area.grown(self.sizes[1] * 0.71).intersection(self.area) else {
            return Vec::new();
        };
        let cell = self.density.sqrt().recip();
        let (first, last) = ((centres.min / cell).as_i64vec2(), (centres.max / cell).as_i64vec2());
        let seed = Random::new(seed).bits() ^ Random::new(!self.seed).bits();
        let mut by_mesh = vec![Vec::new(); self.meshes.len().max(1)];
        for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
            let mut random = Random::for_cell(seed, x, z);
            let [smallest, largest] = self.sizes.map(|size| size as f32);
            let side = smallest + (largest - smallest) * random.unit().powi(3);
            if f64::from(side) <= texel {
                continue;
            }
            let within = Vec2::new(random.unit(), random.unit()).as_dvec2();
            let variant = (random.bits() % by_mesh.len() as u64) as usize;
            let mesh = self.meshes.get(variant);
            let shape = mesh.map_or(aspect, |mesh| mesh.data().footprint);
            let placement = DecalPlacement {
                centre: (DVec2::new(x as f64, z as f64) + within) * cell,
                size: shape * side / shape.max_element(),
                right: Vec2::from_angle(random.between(0.0, std::f32::consts::TAU)),
                shade: if mesh.is_some() {
                    1.0 + SHADE_SPREAD * random.between(-1.0, 1.0)
                } else {
                    1.0
                },
            };
            if placement.area().touches(area)
                && self.allows(placement.centre, random.unit(), heights)
            {
                by_mesh[variant].push(
                    mesh.map_or(DecalGeometry::Flat(placement), |m| {
                        DecalGeometry::Mesh(placement, m)
                    }),
                );
            }
        }
        by_mesh.concat()
    }

    fn allows(&self, position: DVec2, chance: f32, heights: &Heightfield) -> bool {
        let within = |[min, max]: [f64; 2], value: f32| (min..=max).contains(&value.into());
        self.area.contains(position)
            && self.mask.as_ref().is_none_or(|mask| chance < mask.sample(position / heights.size()))
            && within(self.slope, heights.gradient_at(position).length().atan().to_degrees())
            && within(self.altitude, heights.height_at(position))
    }
}
