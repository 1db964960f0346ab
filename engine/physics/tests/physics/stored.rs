//! The stored forms. The samples are frozen: add one for a new version, and never make an old one again.

use rainshadow_core::id::ThingId;
use rainshadow_physics::internals::{ConnectionGraph, Fracture, PieceMaterial};

use crate::solids::{assert_near, broken, checked_volume, model, torus};

/// A cube of 1 m in four layers, with a red inside and a level of two clusters.
const FRACTURE: &[u8] = include_bytes!("../samples/fracture-1.bin");
/// A chain from the anchor 0 to 5, from which 2 was removed.
const CONNECTIONS: &[u8] = include_bytes!("../samples/connections-1.bin");

#[test]
fn the_samples_of_format_1_open() {
    let fracture = Fracture::from_bytes(FRACTURE).unwrap();
    assert_eq!((fracture.pieces().len(), fracture.shapes().len()), (4, 3));
    assert_eq!(fracture.levels(), [[0, 0, 1, 1]]);
    assert_near(checked_volume(&fracture), 1.0, 1e-9);
    assert_near(fracture.pieces()[1].neighbours[1].area, 1.0, 1e-9);
    let red = PieceMaterial::Plain { colour: [255, 0, 0], roughness: 1.0 };
    assert!(fracture.shapes()[0].triangles().all(|(_, it, is_inner)| is_inner == (it == red)));

    let graph = ConnectionGraph::from_bytes(CONNECTIONS).unwrap();
    assert!(graph.is_grounded(1) && !graph.contains(2));
    assert!(graph.parts_of(graph.cluster_of(4).unwrap()).eq(3..6));
}

#[test]
fn a_fracture_is_read_back_whole() {
    let steps = "{ do = 'voronoi', pieces = 30 }, { do = 'cluster', clusters = 4 }";
    let fracture = broken(&model(&[torus()]), steps);
    let read = Fracture::from_bytes(&fracture.to_bytes()).unwrap();
    assert!(read.to_bytes() == fracture.to_bytes());
    assert!(read.pieces().iter().zip(fracture.pieces()).all(|(a, b)| a.neighbours == b.neighbours));
}

#[test]
fn damage_is_an_error_and_with_a_mended_checksum_is_no_panic() {
    let opens = |bytes: &[u8]| {
        let fracture = Fracture::from_bytes(bytes).map(|fracture| {
            fracture.connections(0.0);
            fracture.pieces().iter().map(|it| fracture.vertices_of(it).len()).sum::<usize>()
        });
        let graph = ConnectionGraph::from_bytes(bytes).map(|mut graph| graph.remove(4));
        fracture.is_ok() || graph.is_ok()
    };
    for sample in [FRACTURE, CONNECTIONS] {
        for place in 0..sample.len() {
            let mut changed = sample.to_vec();
            changed[place] ^= 1 << (place % 7);
            assert!(!opens(&changed) && !opens(&sample[..place]));
            changed.truncate(sample.len() - 8);
            changed.extend(ThingId::hashed(&[&changed]).to_bits().to_le_bytes());
            assert!(!opens(&changed) || place >= 8);
        }
    }
}
