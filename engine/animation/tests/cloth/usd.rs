//! Garments from USD. Pixar's library wrote the samples, and says where their corners lie.

use glam::{Vec2, Vec3};
use rainshadow_animation::{Garment, GarmentRecipe, Model};
use rainshadow_asset::import;
use rainshadow_core::error::Error;
use rainshadow_core::math::Random;

use crate::rack::{STILL, Shape, hung, run};

const SKIRTS: [&[u8]; 3] = [
    include_bytes!("samples/skirt.usda"),
    include_bytes!("samples/skirt.usdc"),
    include_bytes!("samples/skirt.usdz"),
];

fn open(bytes: &[u8]) -> Result<Model, String> {
    import::model(bytes, "skirt", &|name| match name {
        "weave.png" if !bytes.starts_with(b"PK") => Ok(include_bytes!("samples/weave.png").into()),
        _ => Err(Error::file(name, "there is no such file")),
    })
}

#[test]
fn every_form_has_the_corners_and_materials_that_pixar_gives() {
    let row = |line: &str| Vec::from_iter(line.split('\t').map(|at| at.parse::<f32>().unwrap()));
    for bytes in SKIRTS {
        let model = open(bytes).unwrap();
        let parts = &model.data().submeshes;
        assert_eq!((model.triangles(), parts.len()), (48, 2));
        for row in include_str!("samples/skirt.tsv").lines().map(row) {
            let part = parts.iter().find(|part| part.material.colour.x == row[0]).unwrap();
            assert_eq!(part.material.colour_map.is_some(), row[0] == 1.0);
            assert!(part.material.is_double_sided && part.material.roughness == 0.75);
            let (position, uv) = (Vec3::from_slice(&row[1..]), Vec2::from_slice(&row[4..]));
            let vertex = (part.vertices.iter())
                .find(|at| at.position.distance(position) < 1e-5 && at.uvs[0].distance(uv) < 1e-5);
            assert!(vertex.unwrap().normal.dot(position.with_y(0.0).normalize()) > 0.7);
        }
    }
}

#[test]
fn a_skirt_becomes_cloth() {
    let recipe = GarmentRecipe::parse(include_str!("samples/format-1.toml"), "skirt.toml".as_ref());
    let mut cloth = hung(&Garment::new(&open(SKIRTS[2]).unwrap(), &recipe.unwrap(), None).unwrap());
    let flared = Shape::hung(&cloth);
    run(&mut cloth, 1.0, STILL);
    assert!((0.02..0.4).contains(&Shape::hung(&cloth).distance(&flared)));
}

#[test]
fn a_concave_left_handed_face_in_centimetres_keeps_its_area_and_its_front() {
    let text = "#usda 1.0\ndef Mesh \"Dart\" {\nint[] faceVertexCounts = [5]
        int[] faceVertexIndices = [0, 1, 2, 3, 4]\nuniform token orientation = \"leftHanded\"
        point3f[] points = [(0, 0, 0), (200, 0, 0), (200, 200, 0), (100, 50, 0), (0, 200, 0)] }";
    let model = open(text.as_bytes()).unwrap();
    let part = &model.data().submeshes[0];
    let areas = Vec::from_iter(part.indices.as_chunks::<3>().0.iter().map(|corners| {
        let [a, b, c] = corners.map(|at| part.vertices[at as usize].position);
        (b - a).cross(c - a).z / -2.0
    }));
    assert!(areas.iter().all(|area| *area > 0.0) && (areas.iter().sum::<f32>() - 2.5).abs() < 1e-5);
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (body, cause) in [
        ("def Mesh \"A\" {\nint[] faceVertexIndices = [7] }", "/A: `faceVertexIndices` holds 7"),
        ("def Mesh \"A\" {\nint[] faceVertexCounts = [3] }", "/A: its `faceVertexCounts`"),
        ("def \"A\" (prepend references = @b.usd@</B>) {}", "usdcat --flatten"),
        ("def Mesh \"A\" {\nint[] faceVertexIndices = [1,", "line 3: it ends too soon"),
        (&"def \"A\" {".repeat(10_000), "over 64 prims"),
    ] {
        let error = open(format!("#usda 1.0\n{body}").as_bytes()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let mut random = Random::new(3);
    for (round, whole) in SKIRTS.iter().cycle().take(9000).enumerate() {
        let mut bytes = whole.to_vec();
        for _ in 0..=round % 4 {
            let (place, bits) = (random.bits() as usize % bytes.len(), random.bits() as u8);
            bytes[place] =
                [bits, bytes[place] ^ (1 << (bits % 8)), b'0' + bits % 10, 255][round % 4];
        }
        if round % 10 == 0 {
            bytes.truncate(random.bits() as usize % bytes.len());
        }
        if let Ok(model) = open(&bytes) {
            assert!(model.bounds().iter().all(|corner| corner.is_finite()));
        }
    }
}
