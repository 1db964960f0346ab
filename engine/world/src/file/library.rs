//! The textures, masks, meshes and materials that a world file names, each loaded once.

use std::collections::HashMap;

use super::field::{Field, Table};
use super::source::Source;
use crate::decals::Mesh;
use crate::error::{Error, InFile, Result};
use crate::generate::{self, Mountains};
use crate::import::{self, Heightmap};
use crate::material::{Channel, Material};
use crate::progress::Progress;
use crate::terrain::Mask;
use crate::texture::Texture;

const BUILT_IN: &str = "builtin:";

pub(super) const MATERIAL_KEYS: &[&str] =
    &["material", "albedo", "normal", "normal_convention", "roughness", "height"];

pub(super) struct Library<'a> {
    source: &'a Source,
    seed: u64,
    progress: &'a Progress,
    /// By name, and whether green was flipped.
    textures: HashMap<(String, bool), Texture>,
    materials: HashMap<String, Material>,
    meshes: HashMap<String, Mesh>,
    mountains: Option<Mountains>,
}

impl<'a> Library<'a> {
    pub fn new(source: &'a Source, seed: u64, progress: &'a Progress) -> Self {
        let (textures, materials, meshes) = Default::default();
        Self { source, seed, progress, textures, materials, meshes, mountains: None }
    }

    fn decode<T>(
        &self,
        field: &Field<'_>,
        decode: impl FnOnce(&[u8]) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let name = field.text()?;
        let decoded =
            self.source.read(name).and_then(|bytes| decode(&bytes).in_file(self.source.path(name)));
        decoded.map_err(|error| field.error(error))
    }

    fn mountains(&mut self) -> &Mountains {
        self.mountains.get_or_insert_with(|| generate::mountains(self.seed, self.progress))
    }

    pub fn heightmap(&mut self, field: &Field<'_>) -> Result<Heightmap> {
        if field.text()?.starts_with(BUILT_IN) {
            field.choice(&[("builtin:mountains", ())])?;
            return Ok(self.mountains().heightmap());
        }
        let path = self.source.path(field.text()?);
        self.decode(field, |bytes| import::heightmap(bytes, &path))
    }

    pub fn mask(&mut self, field: &Field<'_>) -> Result<Mask> {
        if field.text()?.starts_with(BUILT_IN) {
            let index = field.choice(&generate::MOUNTAIN_MASKS)?;
            return Ok(self.mountains().mask(index));
        }
        let texture = self.decode(field, import::texture)?;
        // A mask painted on a clear background is as much a mask as one painted on black.
        let over_black =
            |[value, .., alpha]: [u8; 4]| (u32::from(value) * u32::from(alpha) / 255) as u8;
        Ok(Mask {
            size: texture.size(),
            values: texture.0.rgba.iter().copied().map(over_black).collect(),
        })
    }

    /// The channels of a splat map: one if it is grey, three without alpha, otherwise four.
    pub fn splat(&mut self, field: &Field<'_>) -> Result<Vec<Mask>> {
        let (texture, channels) = self.decode(field, import::texture_and_channels)?;
        let channels = if channels < 3 { 1 } else { channels };
        Ok((0..channels).map(|channel| Mask::from_channel(&texture, channel)).collect())
    }

    pub fn mesh(&mut self, field: &Field<'_>) -> Result<Mesh> {
        let name = field.text()?;
        if !self.meshes.contains_key(name) {
            let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            let sibling = |file: &str| self.source.read(&format!("{folder}{file}"));
            let mesh = match name.strip_prefix(BUILT_IN) {
                Some(name) => generate::mesh(name).map_err(|error| field.error(cause_of(error)))?,
                None => self.decode(field, |bytes| import::mesh(bytes, sibling))?,
            };
            self.meshes.insert(name.to_owned(), mesh);
        }
        Ok(self.meshes[name].clone())
    }

    fn texture(&mut self, field: &Field<'_>, flip_green: bool) -> Result<Texture> {
        let key = (field.text()?.to_owned(), flip_green);
        if !self.textures.contains_key(&key) {
            let texture = self.decode(field, import::texture)?;
            let flipped = flip_green.then(|| texture.map_pixels(|[r, g, b, a]| [r, 255 - g, b, a]));
            self.textures.insert(key.clone(), flipped.unwrap_or(texture));
        }
        Ok(self.textures[&key].clone())
    }

    /// A number from 0 to 1, or a greyscale file.
    fn scalar(&mut self, field: &Field<'_>) -> Result<Channel> {
        let texture = if field.is_number() {
            Texture::value(field.number(0.0..=1.0)? as f32)
        } else {
            self.texture(field, false)?
        };
        Ok(Channel::red(texture))
    }

    fn built_in_material(&mut self, field: &Field<'_>) -> Result<Material> {
        let text = field.text()?;
        let name = text
            .strip_prefix(BUILT_IN)
            .ok_or_else(|| field.error(format!("expected `{BUILT_IN}{text}`")))?;
        if !self.materials.contains_key(name) {
            let material = generate::material(name, self.progress)
                .map_err(|error| field.error(cause_of(error)))?;
            self.materials.insert(name.to_owned(), material);
        }
        Ok(self.materials[name].clone())
    }

    /// Reads [`MATERIAL_KEYS`] and `opacity`. Maps named beside `material` replace its own.
    pub fn material(&mut self, table: &Table<'_>) -> Result<Material> {
        let mut maps =
            table.read("material", |field| self.built_in_material(field))?.unwrap_or_default().0;
        if let Some(field) = table.get("albedo") {
            let is_colour = field.text()?.starts_with('#');
            maps.albedo = Some(if is_colour {
                Texture::new([1, 1], vec![colour(&field)?])
            } else {
                self.texture(&field, false)?
            });
        }
        let conventions = [("opengl", false), ("directx", true)];
        let flip_green =
            table.read("normal_convention", |field| field.choice(&conventions))?.unwrap_or(false);
        maps.normal =
            table.read("normal", |field| self.texture(field, flip_green))?.or(maps.normal);
        maps.roughness = table.read("roughness", |field| self.scalar(field))?.or(maps.roughness);
        maps.height = table.read("height", |field| self.scalar(field))?.or(maps.height);
        maps.opacity = table.read("opacity", |field| self.scalar(field))?.or(maps.opacity);
        Ok(Material(maps))
    }
}

fn cause_of(error: Error) -> String {
    match error {
        Error::Argument { cause, .. } => cause,
        other => other.to_string(),
    }
}

/// `#rgb`, `#rrggbb` or `#rrggbbaa`.
fn colour(field: &Field<'_>) -> Result<[u8; 4]> {
    let text = field.text()?;
    let digits: Option<Vec<u8>> =
        text[1..].chars().map(|c| c.to_digit(16).map(|digit| digit as u8)).collect();
    match digits.as_deref() {
        Some(&[r, g, b]) => Ok([r * 17, g * 17, b * 17, 255]),
        Some(digits) if digits.len() == 6 || digits.len() == 8 => Ok(std::array::from_fn(|i| {
            digits.get(2 * i..2 * i + 2).map_or(255, |pair| pair[0] * 16 + pair[1])
        })),
        _ => Err(field.error(format!("`{text}` is not a colour of the form #rrggbb"))),
    }
}
