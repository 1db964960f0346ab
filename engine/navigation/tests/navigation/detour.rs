//! Recast's demo meshes, against the paths that Detour finds on them.

use std::path::PathBuf;

use glam::DVec3;

use crate::stage::{Stage, flat_length, options};

/// Where the mesh's origin is put. The first lies within one tile of 640 columns, and all are off the terrain.
const PLACES: [[f64; 3]; 3] =
    [[-96.0, 0.0, -96.0], [-210.0, 0.0, -300.0], [-60_000.07, 50.13, 777.77]];

#[test]
#[ignore = "needs RAINSHADOW_TEST_DATA"]
fn paths_agree_with_detour_and_with_a_single_tile() {
    let data = PathBuf::from(std::env::var_os("RAINSHADOW_TEST_DATA").unwrap());
    let table = std::fs::read_to_string(data.join("expected-paths.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))));
    assert!(rows.len() >= 30);
    let (mut faults, mut worst) = (Vec::new(), [0.0f64; 2]);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let open = |place: [f64; 3], tile: u32| {
            let text = format!(
                "format = 1
                terrain = {{ size = 10, layers = [{{}}] }}
                navigation.tile = {tile}
                objects = [{{ model = '{}', position = {place:?} }}]",
                rows[0][0]
            );
            (DVec3::from(place), Stage::of(options().parse(&text, &data).unwrap()))
        };
        let mut stages =
            [open(PLACES[0], 640), open(PLACES[0], 128), open(PLACES[1], 48), open(PLACES[2], 128)];
        for row in rows {
            let point = |first: usize| {
                DVec3::from([0, 1, 2].map(|axis| row[first + axis].parse().unwrap()))
            };
            let paths = stages
                .each_mut()
                .map(|(at, stage)| stage.path((point(1) + *at).into(), (point(4) + *at).into()));
            for (stage, path) in paths.iter().enumerate() {
                let over_detour =
                    row[9].parse().map_or(0.0, |length: f64| flat_length(path) / length - 1.0);
                // The last has its voxels elsewhere, so its walls are too.
                let is_alike = path.is_reached() && stage < 3;
                let from_single = if is_alike {
                    (flat_length(path) / flat_length(&paths[0]) - 1.0).abs()
                } else {
                    0.0
                };
                worst = [worst[0].max(over_detour), worst[1].max(from_single)];
                if path.is_reached().to_string() != row[7]
                    || over_detour > 0.05
                    || from_single > 0.03
                {
                    faults.push(format!(
                        "{row:?} in {stage}: {:?}, {} m",
                        path.outcome(),
                        flat_length(path)
                    ));
                }
            }
        }
    }
    println!(
        "at most {:.1}% over Detour, and {:.1}% from a single tile",
        100.0 * worst[0],
        100.0 * worst[1]
    );
    assert!(faults.is_empty(), "{faults:#?}");
}
