//! The asset server and its clients, over real connections on loopback.

mod built;
mod editing;
mod fence;
mod formats;
mod http;
mod limits;
mod offline;
mod rig;
mod safety;
