//! What a Rainshadow world is: terrain, materials, decals, objects, sky and weather.
//!
//! This crate has no GPU code, so a server or a tool can link it alone. The `rainshadow` crate
//! draws a [`World`] and re-exports everything here.
//!
//! Lengths are metres and angles are degrees. +X is east, +Y up and +Z south, from the terrain's
//! north-west corner. A `DVec2` holds X and Z.

// What only the formats that are left out would use.
#![cfg_attr(not(feature = "formats"), allow(unused))]

/// The expression in a build that has the cargo feature, and otherwise an error that names it.
macro_rules! with_feature {
    ($feature:literal, $work:expr) => {{
        #[cfg(feature = $feature)]
        let outcome = $work;
        #[cfg(not(feature = $feature))]
        let outcome = Err(crate::error::lacks_feature($feature));
        outcome
    }};
}

mod area;
mod bounds;
mod brush;
mod camera;
mod changes;
mod decals;
mod error;
mod file;
mod foliage;
mod generate;
mod import;
mod inspect;
mod lights;
mod material;
mod math;
mod mips;
mod objects;
mod output;
mod pack;
mod progress;
mod settings;
mod sky;
mod streaming;
mod terrain;
mod texture;
mod water;
mod weather;
mod world;

pub use brush::{Brush, Dab};
pub use camera::{Camera, Projection, Shot};
pub use decals::{Decal, DecalId, Mesh, Scatter, Spline};
pub use error::Error;
pub use file::OpenOptions;
pub use foliage::Plant;
pub use glam;
pub use inspect::{FileInfo, FileKind};
pub use lights::{Light, LightId};
pub use material::Material;
pub use objects::{Flags, Model, Object, ObjectId, Transform};
pub use settings::{Compression, Quality, Settings, ShadowSettings, VirtualTextureSettings};
pub use sky::{Moon, Sun, TimeOfDay};
pub use streaming::{
    Cell, CellEvent, CellId, CellState, CellSummary, Hit, Item, ItemKind, Prefetch, StreamingStats,
    Target,
};
pub use terrain::{RayHit, Terrain};
pub use texture::Texture;
pub use water::WaterSurface;
pub use weather::{Event, Strike, StrikeKind, Thunder, ThunderKind, Weather, WeatherCurve};
pub use world::{World, WorldSource};

/// What the renderer reads. It is no part of the supported API and changes with any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::area::Area;
    pub use crate::bounds::{Bounds, Frustum};
    pub use crate::changes::{Change, ChangeKind};
    pub use crate::decals::{Geometry, MeshData, Piece, Placement, Station, mesh_data};
    pub use crate::file::decode_text;
    pub use crate::foliage::{Cell, Flora, Garden, Look, Nursery, PlantModel, Species, is_leaf};
    pub use crate::lights::Lamp;
    pub use crate::material::{Constants, Maps, MapsKey, MapsWatch, maps};
    pub use crate::mips::{Content, mip_chain};
    pub use crate::objects::{
        Alpha, Finish, Lod, Map, ModelData, ObjectKey, ObjectSet, Part, Placed, Vertex, Wrap,
        model_data,
    };
    pub use crate::pack::{Imagery, ImageryLoader, ImageryPage};
    pub use crate::settings::check_settings;
    pub use crate::sky::Heavens;
    pub use crate::streaming::{
        CellState, Cut, Drawable, Proxy, ProxyVertex, Shape, Shown, Sight, Streamer, Visit,
    };
    pub use crate::terrain::{
        Ground, Heightfield, Layer, MAX_LAYERS, Mask, Range, ground, narrow_seed,
    };
    pub use crate::texture::{srgb_to_linear, texture_address};
    pub use crate::water::{Body, Extent, SHORTEST_SWELL, Section, Still, Waters, Wave};
    pub use crate::weather::{CloudLayer, Conditions, Course, Flash, Segment, bolt};
    pub use crate::world::{Scene, scene};
}
