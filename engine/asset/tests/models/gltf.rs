//! Writing a glTF.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Cursor;

use image::{ImageFormat, RgbaImage};
use rainshadow_asset::import;
use rainshadow_asset::model::{Model, PbrMaterial};
use rainshadow_core::error::Error;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub files: HashMap<String, Vec<u8>>,
    /// The files that were asked for.
    pub fetched: RefCell<Vec<String>>,
}

pub fn picture(format: ImageFormat, width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

impl Gltf {
    /// From (−1, 0, 0) to (1, 2, 0), facing +Z, with a picture upright on it.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "material": 0 }] }], "materials": [{}],
        });
        let mut gltf = Self { json, files: HashMap::new(), fetched: RefCell::default() };
        gltf.attribute(
            "POSITION",
            &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [-1.0, 2.0, 0.0]],
        );
        gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
        gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        gltf.indices(&[0, 1, 2, 0, 2, 3]);
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds to a list, and gives the index.
    pub fn push(&mut self, list: &str, element: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        list.as_array_mut().unwrap().push(element);
        list.as_array().unwrap().len() - 1
    }

    /// Each buffer is a file, named by its index.
    pub fn buffer(&mut self, bytes: &[u8]) -> usize {
        let name = format!("{}.bin", self.json["buffers"].as_array().map_or(0, Vec::len));
        self.files.insert(name.clone(), bytes.to_vec());
        self.push("buffers", json!({ "uri": name, "byteLength": bytes.len() }))
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.buffer(bytes);
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.push(
            "accessors",
            json!({
                "bufferView": view, "componentType": 5126, "type": kind, "count": values.len(),
            }),
        )
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(values).into();
    }

    pub fn indices(&mut self, indices: &[u32]) {
        let view = self.view(bytemuck::cast_slice(indices));
        let accessor = json!({
            "bufferView": view, "componentType": 5125, "type": "SCALAR", "count": indices.len(),
        });
        self.primitive()["indices"] = self.push("accessors", accessor).into();
    }

    /// A reference to a new texture, which is one row.
    pub fn texture(&mut self, name: &str, texels: &[[u8; 4]]) -> Value {
        self.files.insert(name.into(), picture(ImageFormat::Png, texels.len() as u32, texels));
        let image = self.push("images", json!({ "uri": name }));
        json!({ "index": self.push("textures", json!({ "source": image })) })
    }

    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", extension.into());
        self.push("extensionsRequired", extension.into());
    }

    pub fn open(&self) -> Result<Model, String> {
        self.open_as(self.json.to_string().as_bytes())
    }

    /// Other JSON, beside the same files.
    pub fn open_as(&self, json: &[u8]) -> Result<Model, String> {
        let sibling = |name: &str| {
            self.fetched.borrow_mut().push(name.into());
            self.files.get(name).cloned().ok_or_else(|| Error::file(name, "no such file"))
        };
        import::model(json, "made.gltf", &sibling)
    }

    pub fn material(&self) -> PbrMaterial {
        self.open().unwrap().data().submeshes[0].material.clone()
    }

    pub fn bounds(&self) -> [[f64; 3]; 2] {
        self.open().unwrap().bounds().map(Into::into)
    }
}
