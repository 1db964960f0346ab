//! A model as a GLB file (glTF 2.0): one mesh, with a primitive for each submesh.

use std::collections::{BTreeSet, HashMap};

use bytemuck::Pod;
use glam::{Affine2, Vec2, Vec3};
use serde_json::{Value, json};

use crate::model::{AlphaMode, Model, PbrMaterial, Submesh, TextureMap, Vertex, WrapMode};
use crate::texture::Texture;

pub(super) const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
pub(super) const UNSIGNED_SHORT: u32 = 5123;

#[derive(Default)]
pub(super) struct GlbWriter {
    binary: Vec<u8>,
    views: Vec<Value>,
    pub accessors: Vec<Value>,
    images: Vec<Value>,
    /// Each image's number, by its texture's address.
    image_numbers: HashMap<usize, usize>,
    samplers: Vec<Value>,
    textures: Vec<Value>,
    extensions: BTreeSet<&'static str>,
}

fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

pub(super) fn write(model: &Model) -> Result<Vec<u8>, String> {
    let (mut to, mut primitives, mut materials) = (GlbWriter::default(), Vec::new(), Vec::new());
    for submesh in &model.data().submeshes {
        let mut primitive = to.primitive(submesh);
        primitive["material"] = push(&mut materials, to.material(&submesh.material)?).into();
        primitives.push(primitive);
    }
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "Rainshadow" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
    });
    model.skin().map(|skin| super::rig::write(&mut to, &mut root, skin)).transpose()?;
    root["buffers"] = json!([{ "byteLength": to.binary.len() }]);
    let lists = [
        ("bufferViews", to.views),
        ("accessors", to.accessors),
        ("materials", materials),
        ("images", to.images),
        ("samplers", to.samplers),
        ("textures", to.textures),
        ("extensionsUsed", to.extensions.into_iter().map(Value::from).collect()),
    ];
    // glTF allows no empty list.
    for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        root[key] = list.into();
    }
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = u32::try_from(28 + text.len() + to.binary.len())
        .map_err(|_| "a model is too large for a GLB file, which holds 4 GiB")?;
    let [version, length, text_length, binary_length] =
        [2, length, text.len() as u32, to.binary.len() as u32].map(u32::to_le_bytes);
    let head = [*b"glTF", version, length, text_length, *b"JSON"];
    Ok([head.as_flattened(), &text, &binary_length, b"BIN\0", &to.binary].concat())
}

impl GlbWriter {
    fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }

    pub fn accessor<T: Pod>(&mut self, values: &[T], shape: &str, component: u32) -> usize {
        let accessor = json!({
            "bufferView": self.view(bytemuck::cast_slice(values)),
            "count": values.len(),
            "type": shape,
            "componentType": component,
            "normalized": component == UNSIGNED_SHORT,
        });
        push(&mut self.accessors, accessor)
    }

    pub fn whole_numbers(&mut self, values: &[[u16; 4]]) -> usize {
        let accessor = self.accessor(values, "VEC4", UNSIGNED_SHORT);
        self.accessors[accessor]["normalized"] = false.into();
        accessor
    }

    pub fn positions(&mut self, positions: &[Vec3]) -> usize {
        let accessor = self.accessor(positions, "VEC3", FLOAT);
        for (key, pick) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
            let corner = positions.iter().copied().reduce(pick).unwrap_or_default();
            self.accessors[accessor][key] = json!(corner.to_array());
        }
        accessor
    }

    fn primitive(&mut self, Submesh { vertices, indices, material, .. }: &Submesh) -> Value {
        fn column<T>(vertices: &[Vertex], part: impl Fn(&Vertex) -> T) -> Vec<T> {
            vertices.iter().map(part).collect()
        }
        let position = self.positions(&column(vertices, |vertex| vertex.position));
        let mut attributes = json!({ "POSITION": position });
        let normals = column(vertices, |vertex| vertex.normal);
        if normals.iter().any(|normal| *normal != Vec3::ZERO) {
            attributes["NORMAL"] = self.accessor(&normals, "VEC3", FLOAT).into();
        }
        let tangents = column(vertices, |vertex| vertex.tangent);
        if tangents.iter().any(|tangent| tangent[3] != 0.0) {
            attributes["TANGENT"] = self.accessor(&tangents, "VEC4", FLOAT).into();
        }
        let mapped = material.maps().into_iter().filter_map(|(map, _)| Some(map.as_ref()?.uv_set));
        let given = (0..2).filter(|set| vertices.iter().any(|at| at.uvs[*set] != Vec2::ZERO));
        for set in 0..mapped.chain(given).max().map_or(0, |last| last + 1) {
            let uvs = column(vertices, |vertex| vertex.uvs[set]);
            attributes[format!("TEXCOORD_{set}")] = self.accessor(&uvs, "VEC2", FLOAT).into();
        }
        let colours = column(vertices, |vertex| vertex.colour);
        if colours.iter().any(|colour| *colour != [u16::MAX; 4]) {
            attributes["COLOR_0"] = self.accessor(&colours, "VEC4", UNSIGNED_SHORT).into();
        }
        json!({ "attributes": attributes, "indices": self.accessor(indices, "SCALAR", UNSIGNED_INT) })
    }

    fn material(&mut self, material: &PbrMaterial) -> Result<Value, String> {
        let strength = material.emission.max_element().max(1.0);
        let mut written = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": material.colour.to_array(),
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": (material.emission / strength).to_array(),
            "doubleSided": material.is_double_sided,
        });
        if material.is_lit_at_night {
            written["name"] = format!("lit{}", PbrMaterial::NIGHT_SUFFIX).into();
        }
        if strength > 1.0 {
            let name = "KHR_materials_emissive_strength";
            written["extensions"][name]["emissiveStrength"] = strength.into();
            self.extensions.insert(name);
        }
        match material.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => written["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask(cutoff) => {
                written["alphaMode"] = "MASK".into();
                written["alphaCutoff"] = cutoff.into();
            }
        }
        let keys = [
            "baseColorTexture",
            "metallicRoughnessTexture",
            "normalTexture",
            "emissiveTexture",
            "occlusionTexture",
        ];
        for (place, (key, (map, content))) in keys.into_iter().zip(material.maps()).enumerate() {
            let Some(map) = map else { continue };
            let mut info = self.map(map, &content.interpret(&map.texture))?;
            match key {
                "normalTexture" => info["scale"] = material.normal_scale.into(),
                "occlusionTexture" => info["strength"] = material.occlusion_strength.into(),
                _ => {}
            }
            let holder =
                if place < 2 { &mut written["pbrMetallicRoughness"] } else { &mut written };
            holder[key] = info;
        }
        Ok(written)
    }

    fn map(&mut self, map: &TextureMap, texture: &Texture) -> Result<Value, String> {
        if !self.image_numbers.contains_key(&texture.address()) {
            let image =
                json!({ "bufferView": self.view(&super::png(texture)?), "mimeType": "image/png" });
            self.image_numbers.insert(texture.address(), push(&mut self.images, image));
        }
        let [across, down] = map.wrap.map(|mode| match mode {
            WrapMode::Repeat => 10497,
            WrapMode::Clamp => 33071,
            WrapMode::Mirror => 33648,
        });
        let filter = if map.is_blocky { 9728 } else { 9729 };
        let sampler = json!({ "wrapS": across, "wrapT": down, "magFilter": filter });
        let (sampler, source) =
            (push(&mut self.samplers, sampler), self.image_numbers[&texture.address()]);
        let index = push(&mut self.textures, json!({ "sampler": sampler, "source": source }));
        let mut info = json!({ "index": index, "texCoord": map.uv_set });
        if map.transform != Affine2::IDENTITY {
            let (name, (scale, angle, offset)) =
                ("KHR_texture_transform", map.transform.to_scale_angle_translation());
            info["extensions"][name] = json!({ "scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array() });
            self.extensions.insert(name);
        }
        Ok(info)
    }
}
