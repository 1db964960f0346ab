//! Tests that draw. They share one binary and one device; with no adapter they fail.

mod decals;
mod ground;
mod host_texture;
mod imagery;
mod lighting;
mod objects;
mod pages;
mod rig;
mod shaders;
mod splines;
mod terrain;
