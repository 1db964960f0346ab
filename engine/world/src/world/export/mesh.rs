//! The ground as a glTF mesh.

use std::path::Path;

use glam::{DVec2, UVec2, Vec3Swizzles};
use rainshadow_asset::model::{Model, ModelMaterial, ModelMesh};
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::OutputFile;

use super::rasters::Lattice;
use super::{Export, Exported, ending};

/// Along the longer side, if the heightmap is finer and no spacing is given.
const USUAL_CELLS: f64 = 1024.0;
const MAX_VERTICES: u64 = 4097 * 4097;

impl Export<'_> {
    fn vertices(&self) -> Result<Lattice> {
        let own = self.samples(self.spacing)?;
        match self.spacing {
            None if f64::from(own.count.max_element() - 1) > USUAL_CELLS => {
                self.samples(Some(self.extent().max_element() / USUAL_CELLS))
            }
            // The mesh ends where its picture does, and not at the samples around that.
            None if self.area != self.world.terrain.data.heights.area() => {
                self.samples(Some(own.step.min_element()))
            }
            _ => Ok(own),
        }
    }

    /// Writes the ground as a GLB file, in metres from the area's north-west corner at height 0. `picture`
    /// is its texture, of [`Self::picture_size`].
    pub fn mesh(&self, picture: Option<&Texture>, path: impl AsRef<Path>) -> Result<Exported> {
        let (path, terrain, lattice) = (path.as_ref(), &self.world.terrain, self.vertices()?);
        ending(path, &["glb"])?;
        self.protect(&[path.into()])?;
        picture.map_or(Ok(()), |picture| self.check_picture(picture))?;
        let [across, down] = lattice.count.into();
        if lattice.count.as_u64vec2().element_product() > MAX_VERTICES {
            let cause =
                format!("it gives {across}×{down} vertices, and a mesh has at most {MAX_VERTICES}");
            return Err(Error::argument("spacing", cause));
        }
        let places = || (0..across * down).map(|index| lattice.at(index % across, index / across));
        let position = |(at, y): (DVec2, f32)| (at - lattice.first).as_vec2().extend(y).xzy();
        let positions =
            Vec::from_iter(places().zip(self.height_rows(lattice, 0..down)).map(position));
        let normals = Vec::from_iter(places().map(|at| terrain.normal_at(at.x, at.y).as_vec3()));
        // Half a pixel in from its edges, so that the far side does not bleed in.
        let size = UVec2::from(self.picture_size()).as_dvec2();
        let uv = |at: DVec2| {
            (((at - self.area.min) / self.pixel()).clamp(DVec2::splat(0.5), size - 0.5) / size)
                .as_vec2()
        };
        let uvs = Vec::from_iter(places().map(uv));
        let mut indices = Vec::new();
        for (x, z) in (0..down - 1).flat_map(|z| (0..across - 1).map(move |x| (x, z))) {
            let (middle, first) = (lattice.at(x, z) + lattice.step / 2.0, z * across + x);
            if !terrain.is_hole(middle.x, middle.y) {
                indices.extend([0, across, 1, 1, across, across + 1].map(|corner| first + corner));
            }
        }
        let material =
            picture.cloned().into_iter().fold(ModelMaterial::new(), ModelMaterial::colour_map);
        let mesh =
            ModelMesh::new(&positions, &indices).normals(&normals).uvs(&uvs).material(material);
        let model = Model::from_meshes([mesh]).in_file(path)?;
        OutputFile::check(path)?.write(&rainshadow_asset::export::glb(&model).in_file(path)?)?;
        let (files, size) = (vec![path.into()], lattice.count.as_u64vec2().into());
        Ok(Exported { files, corners: lattice.corners(), size, height_range: None })
    }
}
