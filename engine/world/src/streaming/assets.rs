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

    pub fn read(from: &mut Reader<'_>, kind: UnitKind) -> Parsed<Self> {
        Ok(match kind {
            UnitKind::Model => Self::Model(read_model(from)?),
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
        to.put([mode, material.is_double_sided.into()]);
        for (map, content) in material.maps() {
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
}

fn read_model(from: &mut Reader<'_>) -> Parsed<Model> {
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
        let material = PbrMaterial {
            colour: from.get()?,
            metallic: from.get()?,
            roughness: from.get()?,
            emission: from.get()?,
            normal_scale: from.get()?,
            alpha: {
                let modes = [AlphaMode::Opaque, AlphaMode::Mask(from.get()?), AlphaMode::Blend];
                *from.pick(&modes)?
            },
            is_double_sided: *from.pick(&[false, true])?,
            colour_map: from.option(map)?,
            metal_rough_map: from.option(map)?,
            normal_map: from.option(map)?,
            emission_map: from.option(map)?,
        };
        let (centre, vertices) = (from.get()?, from.list()?);
        let count = vertices.len();
        let indices = triangles(from, count)?;
        let lods =
            from.each(|from| Ok(MeshLod { error: from.get()?, indices: triangles(from, count)? }))?;
        Ok(Submesh { material, vertices, indices, centre, lods: lods.into() })
    })?;
    Ok(Model::from_submeshes(submeshes, bounds))
}
