//! What a Rainshadow world is: terrain, materials, decals, objects, sky and weather.
//!
//! This crate has no GPU code, so a server or a tool can link it alone. The `rainshadow` crate
//! draws a [`World`] and re-exports everything here.
//!
//! Lengths are metres and angles are degrees. +X is east, +Y up and +Z south, from the terrain's
//! north-west corner. A `DVec2` holds X and Z.

// What only the formats that are left out would use.
#![cfg_attr(not(feature = "imagery"), allow(unused))]

mod assets;
mod brush;
mod camera;
mod camera_path;
mod characters;
mod decals;
mod draft;
mod earthworks;
pub mod effects;
mod file;
mod foliage;
mod items;
mod keys;
mod lights;
mod lonlat;
mod objects;
mod outline;
mod pack;
mod place;
mod plant;
pub mod registry;
mod settings;
mod sky;
mod streaming;
mod tasks;
mod terrain;
pub mod views;
mod water;
mod weather;
mod world;

pub use brush::{Brush, Dab};
pub use camera::{Camera, Projection, Shot};
pub use camera_path::CameraPath;
pub use decals::{Decal, DecalId, Scatter, Spline};
pub use file::{OpenOptions, WorldSource};
pub use foliage::Plant;
pub use glam;
pub use items::{Item, ItemKind};
pub use lights::{Light, LightId};
pub use objects::{Flags, Object, ObjectId, Transform};
pub use rainshadow_animation::{
    AnimationStep, Animator, BodyPart, Clips, Footing, Garment, GarmentMap, GarmentRecipe,
    JointMask, Mark, Motion, NameOrIndex, Pose, RootMotion, Tattoo,
};
pub use rainshadow_asset::material::Material;
pub use rainshadow_asset::mesh::Mesh;
pub use rainshadow_asset::model::{Model, ModelMaterial, ModelMesh};
pub use rainshadow_asset::texture::Texture;
pub use rainshadow_core::clock::{Date, TimeOfDay};
pub use rainshadow_core::error::Error;
pub use rainshadow_core::id::ThingId;
pub use settings::{Compression, Quality, Settings, ShadowSettings, VirtualTextureSettings};
pub use sky::{Moon, Sun};
pub use streaming::{
    Cell, CellEvent, CellId, CellState, CellSummary, Hit, Prefetch, StreamingStats, Target,
};
pub use terrain::{RayHit, Terrain};
pub use water::WaterSurface;
pub use weather::{Event, Strike, StrikeKind, Thunder, ThunderKind, Weather, WeatherCurve};
pub use world::{
    Export, Exported, FileInfo, FileKind, Overlap, QueryFilter, RayOutcome, Viewer, World,
};
