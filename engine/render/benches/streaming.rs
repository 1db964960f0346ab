//! What a world's size costs a frame.
//!
//! `cargo bench -p rainshadow --bench streaming [size] [cells] [plants]`

mod common;

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use rainshadow::glam::DVec3;
use rainshadow::{Camera, OpenOptions, World};

use common::{Case, Device, Result, compare, fly};

const SIZE: [u32; 2] = [1280, 720];
const MODELS: [&str; 4] = ["cottage", "barn", "rock", "cactus"];

fn ground(side: f64) -> String {
    format!("format = 1\n[terrain]\nsize = {side}\nlayers = [{{ material = 'builtin:grass' }}]\n")
}

/// Packs `count` objects, spread evenly over a rectangle by the R2 sequence.
fn town(folder: &Path, side: f64, count: u32, [width, depth]: [f64; 2]) -> Result<World> {
    let mut text = ground(side);
    for index in 0..count {
        let [x, z] = [0.754_877_666_2, 0.569_840_291].map(|step| (f64::from(index) * step).fract());
        let (x, z, model) = (x * width, z * depth, MODELS[index as usize % MODELS.len()]);
        writeln!(
            text,
            "[[objects]]\nmodel = 'builtin:{model}'\nposition = [{x:.2}, 0, {z:.2}]\nrotation = {index}"
        )?;
    }
    let [source, pack] =
        ["toml", "pack"].map(|extension| folder.join(format!("{count}.{extension}")));
    std::fs::write(&source, text)?;
    let begun = Instant::now();
    OpenOptions::new().pack(source, &pack)?;
    let (packing, begun) = (begun.elapsed(), Instant::now());
    let world = World::open(&pack)?;
    let mib = pack.metadata()?.len() >> 20;
    println!(
        "{count} objects: {mib} MiB, packed in {packing:.1?} and opened in {:.0?}",
        begun.elapsed()
    );
    Ok(world)
}

fn eastwards(position: DVec3) -> Camera {
    Camera::look_at(position, position + DVec3::new(1.0, -0.2, 0.0))
}

fn report(case: &Case) {
    let mut times = Vec::from_iter(case.frames.iter().map(|(_, stats)| stats.streaming_time));
    times.sort();
    let [(_, first), .., (_, last)] = case.frames[..] else { return };
    println!(
        "  {} reads; peak {:.1} of {} MiB; update {:.2?} median, {:.2?} at worst; {} triangles",
        last.streaming.reads - first.streaming.reads,
        last.streaming.bytes_peak as f64 / 1_048_576.0,
        last.streaming.bytes_budget >> 20,
        times[times.len() / 2],
        times[times.len() - 1],
        last.object_triangles,
    );
}

fn world_size(device: &Device, folder: &Path) -> Result<()> {
    let case = |side, count| Case::new(device, town(folder, side, count, [side; 2])?, SIZE);
    let mut cases = [case(8192.0, 50_000)?, case(25_905.0, 500_000)?];
    fly(&mut cases, 60, |world, seconds| {
        let middle = world.terrain().size() / 2.0;
        eastwards(DVec3::new(middle.x + 100.0 * seconds, 40.0, middle.y))
    })?;
    compare("At 100 m/s, over 50,000 and 500,000 objects", cases.each_ref());
    cases.iter().for_each(report);
    Ok(())
}

/// One row of cells, of which one arrives every 2.56 s. Drawing it is not what is measured.
fn dense_cells(device: &Device, folder: &Path) -> Result<()> {
    let mut cases = [Case::new(device, town(folder, 8192.0, 64_000, [8192.0, 256.0])?, [160, 90])?];
    fly(&mut cases, 470, |_, seconds| {
        eastwards(DVec3::new(1000.0 + 100.0 * seconds, 40.0, 128.0))
    })?;
    println!("At 100 m/s, along cells of 2,000 objects");
    report(&cases[0]);
    Ok(())
}

/// The camera looks east from the middle. The second forest has ten times the plants to its west.
fn unseen_plants(device: &Device, folder: &Path) -> Result<()> {
    image::GrayImage::from_pixel(1, 1, [255].into()).save(folder.join("white.png"))?;
    let case = |behind: f64| {
        let mut text = ground(4000.0);
        for (name, density, area) in
            [("ahead", 0.002, [1900, 0, 4000, 4000]), ("behind", behind, [0, 0, 1900, 4000])]
        {
            writeln!(
                text,
                "[[foliage]]\nname = '{name}'\nmodel = 'builtin:spruce'\ndensity = {density}\nmask = 'white.png'\nmask_area = {area:?}"
            )?;
        }
        Case::new(device, OpenOptions::new().parse(&text, folder)?, SIZE)
    };
    let mut cases = [case(0.002)?, case(0.02)?];
    fly(&mut cases, 21, |_, seconds| eastwards(DVec3::new(2000.0 + 10.0 * seconds, 30.0, 2000.0)))?;
    compare(
        "At 10 m/s over a forest, and with ten times the plants out of sight",
        cases.each_ref(),
    );
    Ok(())
}

fn main() -> Result<()> {
    let (device, folder) = (common::device()?, tempfile::tempdir()?);
    let named = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |name: &str| named.is_empty() || named.iter().any(|word| word == name);
    for (name, bench) in
        ["size", "cells", "plants"].into_iter().zip([world_size, dense_cells, unseen_plants])
    {
        if is_wanted(name) {
            bench(&device, folder.path())?;
        }
    }
    Ok(())
}
