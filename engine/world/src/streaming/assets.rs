//! Models, textures and meshes as they are stored.

use std::sync::Arc;

use glam::Affine2;
use rainshadow_asset::mesh::{Mesh, MeshData};
use rainshadow_asset::model::{
    AlphaMode, MeshLod, Model, PbrMaterial, Submesh, TextureMap, WrapMode,
};
use rainshadow_asset::texture::{MAX_TEXTURE_SIDE, Texture};
use rainshadow_core::codec::{Parsed, Reader, Writer};

use super::index::UnitKind;
use super::skins::{self, MorphEntries};

const WRAPS: [WrapMode; 3] = [WrapMode::Repeat, WrapMode::Clamp, WrapMode::Mirror];

/// What several cells may share.
#[derive(Clone)]
pub(crate) enum Asset {
    Model(Model),
    Texture(Texture),
    Mesh(Mesh),
}

impl Asset {
    /// The same for clones, and for no other asset while it lives.
    pub fn address(&self) -> usize {
        match self {
            Self::Model(model) => Arc::as_ptr(model.data()).addr(),
            Self::Texture(texture) => texture.address(),
            Self::Mesh(mesh) => Arc::as_ptr(mesh.data()).addr(),
        }
    }

    pub fn write(&self, to: &mut Writer) {
        match self {
            Self::Model(model) => write_model(to, model),
            Self::Texture(texture) => write_texture(to, texture),
            Self::Mesh(mesh) => {
                let MeshData { vertices, indices, top, footprint } = &**mesh.data();
                to.list(vertices);
                to.list(indices);
                to.put(*top);
                to.put(*footprint);
            }
        }
    }

    pub fn read(from: &mut Reader<'_>, kind: UnitKind, morphs: MorphEntries) -> Parsed<Self> {
        Ok(match kind {
            UnitKind::Model => Self::Model(read_model(from, morphs)?),
            UnitKind::Texture => Self::Texture(read_texture(from)?),
            _ => {
                let vertices = from.list()?;
                let indices = triangles(from, vertices.len())?;
                let data = MeshData { vertices, indices, top: from.get()?, footprint: from.get()? };
                Self::Mesh(Mesh::from_data(data))
            }
        })
    }
}

fn triangles(from: &mut Reader<'_>, vertices: usize) -> Parsed<Vec<u32>> {
    Some(from.indices(vertices)?).filter(|all| !all.is_empty()).ok_or("a mesh is empty".into())
}

fn write_texture(to: &mut Writer, texture: &Texture) {
    to.put(texture.size());
    to.list(texture.texels());
}

fn read_texture(from: &mut Reader<'_>) -> Parsed<Texture> {
    let (size, rgba): ([u32; 2], _) = (from.get()?, from.list()?);
    rainshadow_asset::texture::check_size(size, MAX_TEXTURE_SIDE)?;
    if rgba.len() != (size[0] * size[1]) as usize {
        return Err("a texture has the wrong number of texels".into());
    }
    Ok(Texture::new(size, rgba))
}

fn write_model(to: &mut Writer, model: &Model) {
    let (mut textures, mut submeshes) = (Vec::<Texture>::new(), Writer::default());
    submeshes.each(&model.data().submeshes, |to, submesh| {
        let material = &submesh.material;
        to.put(material.colour);
        to.put([material.metallic, material.roughness]);
        to.put(material.emission);
        to.put(material.normal_scale);
        let (mode, cutoff) = match material.alpha {
            AlphaMode::Opaque => (0u32, 0.0),
            AlphaMode::Mask(cutoff) => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
        };
        to.put(cutoff);
        // One with no occlusion map keeps the form that it has in packs of version 2.
        let is_occluded = material.occlusion_map.is_some();
        let [a, b, c] =
            [material.is_double_sided, is_occluded, material.is_lit_at_night].map(u32::from);
        to.put([mode, a | b << 1 | c << 2]);
        for (map, content) in material.maps().into_iter().take(4 + usize::from(is_occluded)) {
            to.each(map, |to, map| {
                let texture = content.interpret(&map.texture);
                let is_same = |other: &Texture| other.address() == texture.address();
                let place = textures.iter().position(is_same).unwrap_or(textures.len());
                textures.extend((place == textures.len()).then_some(texture));
                to.put([place as u32, map.uv_set as u32]);
                to.put(map.transform.to_cols_array());
                to.put([map.wrap[0] as u32, map.wrap[1] as u32, map.is_blocky.into()]);
            });
        }
        if is_occluded {
            to.put(material.occlusion_strength);
        }
        to.put(submesh.centre);
        to.list(&submesh.vertices);
        to.list(&submesh.indices);
        to.each(submesh.lods(), |to, lod| {
            to.put(lod.error);
            to.list(&lod.indices);
        });
    });
    to.put(model.data().bounds);
    to.each(&textures, write_texture);
    to.0.append(&mut submeshes.0);
    model.skin().into_iter().for_each(|skin| skins::write(to, skin));
}

fn read_model(from: &mut Reader<'_>, morphs: MorphEntries) -> Parsed<Model> {
    let (bounds, textures) = (from.get()?, from.each(read_texture)?);
    let map = |from: &mut Reader<'_>| {
        Ok(TextureMap {
            texture: from.pick(&textures)?.clone(),
            uv_set: *from.pick(&[0, 1])?,
            transform: Affine2::from_cols_array(&from.get()?),
            wrap: [*from.pick(&WRAPS)?, *from.pick(&WRAPS)?],
            is_blocky: *from.pick(&[false, true])?,
        })
    };
    let submeshes = from.each(|from| {
        let mut material = PbrMaterial {
            colour: from.get()?,
            metallic: from.get()?,
            roughness: from.get()?,
            emission: from.get()?,
            normal_scale: from.get()?,
            alpha: {
                let modes = [AlphaMode::Opaque, AlphaMode::Mask(from.get()?), AlphaMode::Blend];
                *from.pick(&modes)?
            },
            ..PbrMaterial::default()
        };
        let flags: u8 = *from.pick(&[0, 1, 2, 3, 4, 5, 6, 7])?;
        material.is_double_sided = flags & 1 != 0;
        material.is_lit_at_night = flags & 4 != 0;
        material.colour_map = from.option(map)?;
        material.metal_rough_map = from.option(map)?;
        material.normal_map = from.option(map)?;
        material.emission_map = from.option(map)?;
        if flags & 2 != 0 {
            material.occlusion_map = from.option(map)?;
            material.occlusion_strength = from.get()?;
        }
        let (centre, vertices) = (from.get()?, from.list()?);
        let count = vertices.len();
        let indices = triangles(from, count)?;
        let lods =
            from.each(|from| Ok(MeshLod { error: from.get()?, indices: triangles(from, count)? }))?;
        Ok(Submesh { material, vertices, indices, centre, lods: lods.into() })
    })?;
    // A model that stands still ends here, as all do in packs before version 4.
    if from.0.is_empty() {
        return Ok(Model::from_submeshes(submeshes, bounds));
    }
    let skin = skins::read(from, &submeshes, morphs)?;
    Ok(Model::skinned(submeshes, bounds, skin))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn an_occlusion_map_is_stored_with_its_strength() {
        let plain = Model::from_triangles(&Vec3::AXES, &[0, 1, 2], [0; 3]).unwrap();
        let first = &plain.data().submeshes[0];
        let mut submesh = first.with_mesh(first.vertices.clone(), first.indices.clone());
        submesh.material.occlusion_strength = 0.25;
        submesh.material.occlusion_map = Some(TextureMap {
            texture: Texture::new([1, 1], vec![[7; 4]]),
            uv_set: 1,
            transform: Affine2::IDENTITY,
            wrap: [WrapMode::Clamp; 2],
            is_blocky: false,
        });
        let mut bytes = Writer::default();
        write_model(&mut bytes, &Model::from_submeshes(vec![submesh], plain.data().bounds));
        let morphs = MorphEntries { id: (0, 0), read: Arc::new(|_| Ok(Vec::new())) };
        let read = read_model(&mut Reader(&bytes.0), morphs).unwrap();
        let material = &read.data().submeshes[0].material;
        let map = material.occlusion_map.as_ref().unwrap();
        assert_eq!((material.occlusion_strength, material.is_double_sided), (0.25, false));
        assert_eq!((map.uv_set, map.texture.texels()), (1, &[[7; 4]][..]));
    }
}
