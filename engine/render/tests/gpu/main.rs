//! Tests that draw. They share one binary; with no adapter they fail.

mod clouds;
mod decals;
mod effects;
mod embedding;
mod faults;
mod foliage;
mod ground;
mod host_texture;
mod imagery;
mod lamps;
mod lighting;
mod objects;
mod pages;
mod post;
mod rain;
mod rig;
mod shaders;
mod sky;
mod splines;
mod streaming;
mod terrain;
mod timing;
mod warm_up;
mod water;
