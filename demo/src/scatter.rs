//! `rainshadow scatter`: the plants of an area, as CSV.

use std::io::{BufWriter, Write};

use rainshadow::glam::{DVec2, DVec3};
use rainshadow_core::fs::csv_cell;

use crate::Result;
use crate::cli::{ScatterArguments, option_fault};

pub fn run(arguments: &ScatterArguments) -> Result<()> {
    let world = crate::scene::open_world(arguments.world.as_deref(), &arguments.set, None)?;
    let (corner, opposite) =
        arguments.area.map_or((DVec2::ZERO, world.terrain().size()), |[x0, z0, x1, z1]| {
            (DVec2::new(x0, z0), DVec2::new(x1, z1))
        });
    let mut out = BufWriter::new(std::io::stdout().lock());
    let fault = option_fault("--area");
    let written = if arguments.count {
        let counts = world.count_plants(corner, opposite).map_err(fault)?;
        writeln!(out, "species,count").and_then(|()| {
            counts.iter().try_for_each(|(name, count)| writeln!(out, "{},{count}", csv_cell(name)))
        })
    } else {
        let mut plants = world.plants(corner, opposite).map_err(fault)?;
        writeln!(out, "species,x,y,z,yaw,scale").and_then(|()| {
            plants.try_for_each(|plant| {
                let (name, DVec3 { x, y, z }) = (csv_cell(&plant.species), plant.position);
                writeln!(out, "{name},{x:.4},{y:.4},{z:.4},{:.2},{:.4}", plant.yaw, plant.scale)
            })
        })
    };
    crate::address::check_downloads()?;
    rainshadow_server::unless_unread(written.and_then(|()| out.flush()))
}
