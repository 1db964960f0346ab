//! Cutting solids, against their volumes, areas and attributes.

use std::collections::HashSet;

use glam::{DMat3, DVec3, Quat, Vec3};
use rainshadow_asset::model::Model;
use rainshadow_core::math::Random;
use rainshadow_physics::FractureRecipe;
use rainshadow_physics::internals::{ConvexHull, Fracture, PieceMaterial};

use crate::solids::*;

const WALL: &str = r#"{ do = "bricks", size = [0.4, 0.2, 0.2] }"#;

fn wall() -> Model {
    model(&[cuboid([0.0; 3], [4.0, 2.0, 0.2])])
}

/// The area of all inner faces, and that which all pieces say that they share.
fn cut_and_shared_areas(fracture: &Fracture) -> (f64, f64) {
    let (mut cut, mut shared) = (0.0, 0.0);
    for piece in fracture.pieces() {
        let shape = fracture.shape_of(piece);
        for (corners, ..) in shape.triangles().filter(|(_, _, is_inner)| *is_inner) {
            let [a, b, c] = corners.map(|at| shape.vertices()[at as usize].position.as_dvec3());
            cut += (b - a).cross(c - a).length() / 2.0;
        }
        shared += piece.neighbours.iter().map(|neighbour| neighbour.area).sum::<f64>();
    }
    (cut, shared)
}

#[test]
fn pieces_of_random_solids_are_closed_and_sum_to_the_whole() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut point = || Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0)));
        let hull = ConvexHull::new((0..30).map(|_| point().as_dvec3())).unwrap();
        let turn = Quat::from_scaled_axis(point());
        let triangles = match seed % 5 {
            0 => hull.triangles().map(|corners| corners.map(|at| at.as_vec3())).collect(),
            1 => ball(&mut random, 10, 0.3),
            2 => torus(),
            3 => voxels(&mut random),
            _ => voxels(&mut random).iter().map(|corners| corners.map(|at| turn * at)).collect(),
        };
        let (whole, solid) = (volume(&triangles), model(&[triangles]));
        for steps in [
            format!(r#"{{ do = "voronoi", pieces = {} }}"#, 2 + 2 * seed),
            r#"{ do = "bricks", size = [2, 1, 1] }, { do = "voronoi", pieces = 50 }"#.into(),
        ] {
            let fracture = broken(&solid, &steps);
            assert_near(checked_volume(&fracture), whole, 1e-4);
            // Cubes also touch along faces that were never cut.
            if seed % 5 < 3 {
                let (cut, shared) = cut_and_shared_areas(&fracture);
                assert_near(shared, cut, 1e-3);
            }
        }
    }
}

#[test]
fn a_stretched_box_breaks_into_pieces_that_are_even_in_metres() {
    for scale in [DVec3::new(2.0, 20.0, 2.0), DVec3::new(-2.0, 20.0, 2.0)] {
        let fracture =
            Fracture::new(&cube(), scale, &FractureRecipe::voronoi(100).unwrap()).unwrap();
        assert_eq!(fracture.pieces().len(), 100);
        assert_near(checked_volume(&fracture), 80.0, 1e-5);
        assert!(volumes(&fracture).iter().all(|volume| (0.25..2.0).contains(volume)));
        let size = |hull: &ConvexHull| {
            let corners = || hull.points().iter().copied();
            corners().fold(DVec3::MIN, DVec3::max) - corners().fold(DVec3::MAX, DVec3::min)
        };
        let total: DVec3 = fracture.shapes().iter().map(|shape| size(shape.hull())).sum();
        assert!(total.max_element() < 1.4 * total.min_element(), "{total}");
    }
}

#[test]
fn five_thousand_pieces_fill_a_box_and_all_stand() {
    let recipe = FractureRecipe::voronoi(5000).unwrap();
    let fracture = Fracture::new(&cube(), DVec3::new(10.0, 20.0, 10.0), &recipe).unwrap();
    assert_eq!(fracture.pieces().len(), 5000);
    assert_near(volumes(&fracture).iter().sum(), 2000.0, 1e-5);
    assert_eq!(fracture.connections(-10.0).clusters().count(), 0);
}

#[test]
fn the_seed_decides_the_pieces_and_the_threads_do_not() {
    let solid = model(&[torus(), cuboid([0.0; 3], [2.0; 3])]);
    let bytes = |threads, seed| {
        let text = format!("format = 1\nseed = {seed}\n[[steps]]\ndo = 'voronoi'\npieces = 80");
        let recipe = FractureRecipe::parse(&text, "a.toml".as_ref()).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Fracture::new(&solid, DVec3::ONE, &recipe).unwrap().to_bytes())
    };
    assert!(bytes(1, 7) == bytes(4, 7) && bytes(1, 7) != bytes(1, 8));
}

#[test]
fn a_cut_keeps_its_holes_and_parts_its_islands() {
    let cut = |triangles, plane: &str| {
        broken(&model(&[triangles]), &format!(r#"{{ do = "planes", planes = [{plane}] }}"#))
    };
    let rings = cut(torus(), "{ point = [0, 0, 0], normal = [0, 1, 0] }");
    let sixteen_sides = |radius: f64| 8.0 * radius * radius * (std::f64::consts::PI / 8.0).sin();
    let annulus = sixteen_sides(1.3) - sixteen_sides(0.7);
    assert_near(rings.pieces()[0].neighbours[0].area, annulus, 1e-5);
    assert_near(cut_and_shared_areas(&rings).0, 2.0 * annulus, 1e-5);

    let slab =
        "{ point = [0.2, 0, 0], normal = [1, 0, 0] }, { point = [-0.2, 0, 0], normal = [1, 0, 0] }";
    let arcs = cut(torus(), slab);
    assert!(arcs.pieces().len() == 4 && arcs.pieces().iter().all(|it| it.neighbours.len() == 2));

    let hollow = [cuboid([0.0; 3], [4.0; 3]), inside_out(cuboid([1.0; 3], [2.0; 3]))].concat();
    for (height, expected) in [(1.5, [23.5, 39.5]), (3.0, [47.0, 16.0]), (2.0, [31.0, 32.0])] {
        let halves =
            cut(hollow.clone(), &format!("{{ point = [0, {height}, 0], normal = [0, 1, 0] }}"));
        assert_near(checked_volume(&halves), 63.0, 1e-9);
        assert_eq!(halves.pieces().len(), 2);
        assert_near(volumes(&halves)[0], expected[0], 1e-9);
    }
}

#[test]
fn equal_bricks_share_a_shape_with_the_inertia_of_a_box() {
    let fracture = broken(&wall(), WALL);
    assert_eq!(fracture.pieces().len(), 5 * 10 + 5 * 11);
    // The middle, the top and the bottom, and each side's whole, half and two corner bricks.
    assert_eq!(fracture.shapes().len(), 3 + 2 * 4);
    let brick = fracture.pieces().iter().find(|piece| piece.neighbours.len() == 6).unwrap();
    assert!(brick.neighbours.iter().all(|neighbour| (neighbour.area - 0.04).abs() < 1e-6));
    let expected = DMat3::from_diagonal(DVec3::new(0.08, 0.2, 0.2) * 0.016 / 12.0);
    assert!(fracture.shape_of(brick).mass().inertia.abs_diff_eq(expected, 1e-9));
    let moment = fracture.pieces().iter().zip(volumes(&fracture)).map(|(it, own)| it.centre * own);
    assert!((moment.sum::<DVec3>() / 1.6).abs_diff_eq(DVec3::new(2.0, 1.0, 0.1), 1e-5));
}

#[test]
fn outer_faces_keep_their_attributes_and_cuts_take_the_inner_material() {
    let two = model(&[ball(&mut Random::new(1), 8, 0.6), cuboid([2.0, 0.0, 0.0], [6.0, 2.0, 0.2])]);
    let steps =
        r##"{ do = "voronoi", pieces = 20, materials = 0 }, { do = "inner", colour = "#804020" }"##;
    let fracture = broken(
        &two,
        &format!(r#"{{ do = "bricks", size = [0.4, 0.2, 0.2], materials = 1 }}, {steps}"#),
    );
    assert!(fracture.shapes().len() < 40 && fracture.pieces().len() >= 125);
    for piece in fracture.pieces() {
        let vertices = fracture.vertices_of(piece);
        for (corners, material, is_inner) in fracture.shape_of(piece).triangles() {
            if is_inner {
                assert_eq!(
                    material,
                    PieceMaterial::Plain { colour: [128, 64, 32], roughness: 1.0 }
                );
                continue;
            }
            assert_eq!(material, PieceMaterial::Model((piece.centre.x > 2.0).into()));
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            let area = (b.position - a.position).cross(c.position - a.position);
            for vertex in [a, b, c] {
                let expected = painted(vertex.position);
                assert!((0..2).all(|set| vertex.uvs[set].abs_diff_eq(expected.uvs[set], 1e-4)));
                assert!(vertex.colour == expected.colour && vertex.normal.is_normalized());
                assert!(area.abs_diff_eq(vertex.normal * area.length(), 1e-5));
            }
        }
    }
}

#[test]
fn parts_that_touch_or_overlap_are_neighbours() {
    let boxes = [
        cuboid([0.0; 3], [1.0; 3]),
        cuboid([1.0, 0.0, 0.0], [2.0, 1.0, 1.0]),
        cuboid([0.25, 0.9, 0.25], [0.75, 2.0, 0.75]),
        // This one meets the second only along an edge.
        cuboid([2.0, 1.0, 0.0], [3.0, 2.0, 1.0]),
    ];
    let solid = model(&[boxes.concat()]);
    let parts = broken(&solid, r#"{ do = "parts" }"#);
    let first = &parts.pieces()[0].neighbours;
    assert_eq!(Vec::from_iter(parts.pieces().iter().map(|it| it.neighbours.len())), [2, 1, 1, 0]);
    assert_near(first[0].area, 1.0, 1e-3);
    assert_near(first[1].area, 0.35, 1e-3);
    assert_eq!(broken(&solid, r#"{ do = "voronoi", pieces = 1 }"#).pieces().len(), 2);

    let post = |x: f32| cuboid([x - 0.1, 0.0, -0.1], [x + 0.1, 1.0, 0.1]);
    let ring = broken(&model(&[torus(), post(0.0), post(1.0)]), r#"{ do = "parts" }"#);
    assert_eq!(Vec::from_iter(ring.pieces().iter().map(|it| it.neighbours.len())), [1, 0, 1]);
}

#[test]
fn a_sheet_becomes_a_slab_and_an_inverted_solid_is_turned() {
    let front = cuboid([0.0; 3], [1.0, 2.0, 3.0])[..2].to_vec();
    let both = [front.clone(), inside_out(front.clone())].concat();
    for (triangles, expected) in
        [(front, 0.3), (both, 0.3), (inside_out(cuboid([0.0; 3], [2.0; 3])), 8.0)]
    {
        let fracture = broken(&model(&[triangles]), r#"{ do = "voronoi", pieces = 12 }"#);
        assert_near(checked_volume(&fracture), expected, 1e-5);
    }
}

#[test]
fn the_built_in_buildings_break_and_stand() {
    for name in ["barn", "cottage"] {
        let building = Model::built_in(name).unwrap();
        let whole = checked_volume(&broken(&building, r#"{ do = "parts" }"#));
        let shards = broken(&building, r#"{ do = "voronoi", pieces = 200 }"#);
        assert_near(checked_volume(&shards), whole, 1e-4);
        assert!((190..300).contains(&shards.pieces().len()), "{}", shards.pieces().len());
        assert_eq!(shards.connections(0.0).clusters().count(), 0, "{name}");
    }
    let planks =
        broken(&Model::built_in("barn").unwrap(), r#"{ do = "parts" }, { do = "planks" }"#);
    checked_volume(&planks);
    assert!(volumes(&planks).iter().all(|volume| *volume < 0.2));
    assert!(planks.pieces().len() > 500 && 2 * planks.shapes().len() < planks.pieces().len());
    assert_eq!(planks.connections(0.0).clusters().count(), 0);
}

#[test]
fn levels_of_clusters_are_nested_and_connected() {
    let fracture = broken(&wall(), &format!(r#"{WALL}, {{ do = "cluster", clusters = [3, 12] }}"#));
    let [coarse, fine] = fracture.levels() else { panic!("there are not two levels") };
    assert_eq!(fine.iter().zip(coarse).collect::<HashSet<_>>().len(), 12);
    for (level, count) in [(coarse, 3), (fine, 12)] {
        let mut graph = fracture.connections(-1.0);
        for (piece, own) in fracture.pieces().iter().zip(0..) {
            for other in piece.neighbours.iter().map(|neighbour| neighbour.piece) {
                if level[own as usize] != level[other as usize] {
                    graph.cut(own, other).unwrap();
                }
            }
        }
        assert_eq!(
            (graph.clusters().count(), *level.iter().max().unwrap()),
            (count, count as u32 - 1)
        );
        assert!(graph.clusters().all(|id| graph.parts_of(id).count() < 3 * 105 / count));
    }
}

#[test]
fn no_volume_and_no_number_are_errors() {
    let fault = |model: &Model, scale, text: &str| {
        let text = format!("format = 1\n{text}\nsteps = [{{ do = 'voronoi', pieces = 9 }}]");
        let recipe = FractureRecipe::parse(&text, "a.toml".as_ref()).unwrap();
        Fracture::new(model, scale, &recipe).err().unwrap().to_string()
    };
    let triangle = |last| model(&[vec![[Vec3::ZERO, Vec3::X, last]]]);
    assert!(fault(&triangle(Vec3::NAN), DVec3::ONE, "").contains("not finite"));
    assert!(fault(&triangle(2.0 * Vec3::X), DVec3::ONE, "").contains("no volume"));
    assert!(fault(&triangle(Vec3::Y), DVec3::ONE, "thickness = 0").contains("no volume"));
    for scale in [DVec3::X, DVec3::NAN, DVec3::INFINITY] {
        assert!(fault(&cube(), scale, "").starts_with("scale: "));
    }
}

#[test]
fn cuts_across_cuts_do_not_multiply_the_triangles() {
    let rough = ball(&mut Random::new(3), 40, 0.9);
    let fracture = broken(&model(&[rough]), r#"{ do = "voronoi", pieces = 100 }"#);
    let triangles = || fracture.shapes().iter().flat_map(|shape| shape.triangles());
    let inner = triangles().filter(|(_, _, is_inner)| *is_inner).count();
    assert!(2 * inner < triangles().count(), "{inner} of {}", triangles().count());
}

#[test]
fn any_soup_of_triangles_gives_closed_pieces_or_has_no_volume() {
    for seed in 0..80 {
        let mut random = Random::new(seed);
        let mut point = || Vec3::from([(); 3].map(|()| (random.bits() % 3) as f32));
        let soup = model(&[(0..1 + seed % 40).map(|_| [point(), point(), point()]).collect()]);
        let steps = "{ do = 'bricks', size = [1, 1, 2] }, { do = 'voronoi', pieces = 10 }";
        match Fracture::new(&soup, DVec3::ONE, &recipe(steps)) {
            Ok(fracture) => fracture.shapes().iter().for_each(assert_closed),
            Err(error) => assert!(error.to_string().contains("has no volume"), "{seed}: {error}"),
        }
    }
}
