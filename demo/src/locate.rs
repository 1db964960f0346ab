//! `rainshadow locate`: between longitude and latitude and the world's X and Z.

use serde_json::json;

use crate::Result;
use crate::cli::{LocateArguments, option_fault};

pub fn run(arguments: &LocateArguments) -> Result<()> {
    let world = crate::scene::open_world(Some(&arguments.world), &arguments.set, None)?;
    let terrain = world.terrain();
    let ([x, z], [longitude, latitude]) = match (arguments.lonlat, arguments.at) {
        (Some([longitude, latitude]), _) => {
            let at = terrain.locate(longitude, latitude).map_err(option_fault("--lonlat"))?;
            ([at.x, at.z], [longitude, latitude])
        }
        (None, at) => {
            let [x, z] = at.unwrap_or_default();
            ([x, z], terrain.lonlat_at(x, z).map_err(option_fault("--at"))?.into())
        }
    };
    let [width, depth] = terrain.size().into();
    // The outer samples lie on the edges, and their coordinates are often rounded.
    if (-x).max(-z).max(x - width).max(z - depth) > 1.0 {
        log::warn!(
            "it lies outside the terrain, which runs from 0 to {width:.0} in X and to {depth:.0} in Z, so the height is the nearest edge's"
        );
    }
    let height = terrain.height_at(x, z);
    crate::address::check_downloads()?;
    let found =
        json!({ "x": x, "z": z, "height": height, "longitude": longitude, "latitude": latitude });
    rainshadow_server::print_result(&format!("{found}\n"))
}
