//! Describing a file without drawing it.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rainshadow_animation::Animator;
use rainshadow_asset::import::raster::{Folder, RasterFormat};
use rainshadow_asset::import::{self, HeightSource, HeightSurvey, HeightmapOptions};
use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::read_file;

use super::World;
use crate::file::{OpenOptions, stage};
use crate::pack::{self, Pack, RemotePack};

/// What to read a file as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A grid of heights.
    Heightmap,
    /// An image.
    Texture,
    /// A glTF or GLB file.
    Model,
    /// A world file or a pack.
    World,
}

/// What [`OpenOptions::inspect`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FileInfo {
    /// Its figures are the file's own values, with voids left out.
    #[non_exhaustive]
    Heightmap {
        /// Samples across and down.
        size: [u32; 2],
        /// The least and the greatest.
        range: [f64; 2],
        /// The mean.
        mean: f64,
        /// How many samples have no data.
        voids: u64,
        /// X and Z from the first sample to the last, if the file gives its scale.
        metres: Option<DVec2>,
        /// The latitude and longitude of its middle, if the file gives its place.
        location: Option<[f64; 2]>,
    },
    /// An image.
    #[non_exhaustive]
    Texture {
        /// Texels across and down.
        size: [u32; 2],
        /// How many mips the file holds.
        levels: u32,
        /// Such as `RGBA8`, `BC7`, `ETC1S` or `UASTC`.
        encoding: String,
    },
    /// The default scene of a model.
    #[non_exhaustive]
    Model {
        /// With each instance counted.
        triangles: u64,
        /// The least and the greatest corner of its box.
        bounds: [DVec3; 2],
        /// The name of each clip, which may be empty, and its seconds.
        clips: Vec<(String, f32)>,
        /// The names of the nodes that its clips may move, if it has a skin, a morph or a clip.
        joints: Vec<String>,
        /// The names of its morphs.
        morphs: Vec<String>,
    },
    /// A world.
    #[non_exhaustive]
    World {
        /// The terrain's extent in X and Z.
        metres: DVec2,
        /// Its lowest and highest ground.
        height_range: [f64; 2],
        /// The names of its layers.
        layers: Vec<String>,
        /// Its decals, splines and scatter rules.
        decals: u64,
        /// Its objects.
        objects: u64,
        /// Its cells, counted once for each combination of data layers in them.
        cells: u64,
        /// The names of its data layers.
        data_layers: Vec<String>,
        /// The names of its shots.
        shots: Vec<String>,
    },
}

/// A 16-bit grey PNG is taken for a heightmap, and any other PNG for a texture.
fn guess_kind(path: &Path) -> Result<FileKind> {
    if stage::is_model(path) {
        return Ok(FileKind::Model);
    }
    let start = rainshadow_core::fs::read_start(path, 32)?;
    Ok(match (RasterFormat::of(&start, path), import::extension(path).as_str(), &start[..]) {
        (Some(RasterFormat::Jpeg), ..) => FileKind::Texture,
        (Some(RasterFormat::Png), ..) if start.get(24..26) != Some(&[16, 0]) => FileKind::Texture,
        (Some(_), ..) => FileKind::Heightmap,
        (_, "png" | "jpg" | "jpeg" | "tga" | "webp" | "ktx2" | "basis", _)
        | (.., [0xAB, b'K', ..]) => FileKind::Texture,
        (_, "tif" | "tiff" | "exr", _) => FileKind::Heightmap,
        (.., [b'g', b'l', b'T', b'F', ..] | [b'{', ..]) => FileKind::Model,
        _ => FileKind::World,
    })
}

impl OpenOptions {
    /// Reads a whole file, as `kind` or as whatever it looks like, and describes it.
    pub fn inspect(&self, path: impl AsRef<Path>, kind: Option<FileKind>) -> Result<FileInfo> {
        let path = path.as_ref();
        Ok(match kind.map_or_else(|| guess_kind(path), Ok)? {
            FileKind::Heightmap => {
                if self.within.is_some() {
                    // A mosaic names other files, and only a world's reader checks those.
                    self.open(path)?;
                }
                let (files, name) = Folder::of(path)?;
                let source =
                    HeightSource::open(files, &[name.into()], &HeightmapOptions::default())?;
                let HeightSurvey { info, statistics, .. } = HeightSurvey::of(&source, &|_| ())?;
                info.warnings
                    .iter()
                    .for_each(|warning| log::warn!("{}: {warning}", path.display()));
                FileInfo::Heightmap {
                    size: info.count.into(),
                    range: statistics.range.map(f64::from),
                    mean: statistics.mean,
                    voids: statistics.voids,
                    metres: info.size,
                    location: info.location,
                }
            }
            FileKind::Texture => {
                let decoded = import::decode_texture(&read_file(path)?, path).in_file(path)?;
                FileInfo::Texture {
                    size: decoded.texture.size(),
                    levels: decoded.levels,
                    encoding: decoded.encoding,
                }
            }
            FileKind::Model => {
                let model = stage::open_model(path, self.within.as_deref())?;
                let animator = model.has_rig().then(|| Animator::new(&model)).transpose();
                let animator = animator.unwrap_or_else(|error| {
                    log::warn!("it cannot be animated: {error}");
                    None
                });
                FileInfo::Model {
                    triangles: model.triangles(),
                    bounds: model.bounds(),
                    clips: animator
                        .iter()
                        .flat_map(Animator::clips)
                        .map(|(name, seconds)| (name.into(), seconds))
                        .collect(),
                    joints: animator.iter().flat_map(Animator::joints).map(Into::into).collect(),
                    morphs: animator.iter().flat_map(Animator::morphs).map(Into::into).collect(),
                }
            }
            FileKind::World => {
                let world = self.open(path)?;
                if rainshadow_core::fs::read_start(path, 8)? == pack::MAGIC {
                    Pack::open(path)?.verify()?;
                }
                describe(&world)
            }
        })
    }

    /// The same for a pack whose bytes another crate supplies.
    #[doc(hidden)]
    pub fn inspect_remote(&self, remote: Arc<dyn RemotePack>) -> Result<FileInfo> {
        let pack = Arc::new(Pack::from_remote(remote)?);
        let world = self.open_remote_pack(pack.clone())?;
        pack.verify().map(|()| describe(&world))
    }
}

fn describe(world: &World) -> FileInfo {
    let cells = world.streamer().cell_states().count() as u64;
    FileInfo::World {
        cells,
        data_layers: world.layers().map(|(name, _)| name).collect(),
        metres: world.terrain().size(),
        height_range: world.terrain().height_range(),
        layers: world.terrain.data.layers.iter().map(|layer| layer.name.clone()).collect(),
        decals: world.decal_count() as u64,
        objects: world.object_count(),
        shots: world.shots().iter().map(|shot| shot.name.clone()).collect(),
    }
}
