//! Tests of the mesh and its queries, through world files and the API.

mod detour;
mod edits;
mod files;
mod links;
mod long_paths;
mod paths;
mod queries;
mod stage;
