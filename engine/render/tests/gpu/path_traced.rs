//! Scenes of boxes and leaves under an even sky, and their light as Mitsuba traces it.
//! `docs/indirect-light.md` gives the format of the files in `path_traced/`, and the method.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Camera, Flags, Model, Object, ObjectId, Output, Transform};

use crate::rig::{Files, GREY, Picture, Rig, device, hash, luminance};

/// Where a scene's origin stands, on a plain.
pub const MIDDLE: DVec3 = DVec3::new(1000.0, 0.0, 1000.0);

/// These put a sky of 5,000 cd/m² and a sun of 80,000 lux in place of the atmosphere's, and
/// leave out direct sunlight and specular reflection, which the reference lacks.
const EDITS: [[&str; 3]; 5] = [
    ["lighting/brdf.wgsl", "return f0 + max(", "return 0.0 * max("],
    [
        "atmosphere/sky.wgsl",
        "sky.key_light * sky_transmittance(altitude, sky.key.y)",
        "vec3f(80000.0 * sky.exposure)",
    ],
    [
        "atmosphere/sky.wgsl",
        "textureSampleLevel(dome, sky_sampler, pack_hemi_octahedral(direction), 0.0).rgb",
        "vec3f(5000.0 * sky.exposure)",
    ],
    [
        "atmosphere/sky.wgsl",
        "mat3x3f(x.rgb, y.rgb, z.rgb) * (normal * normal)",
        "vec3f(sky.exposure * mix(0.216 * (15708.0 + 80000.0 * sky.key.y), 15708.0, 0.5 + 0.5 * normal.y))",
    ],
    ["lighting/shade.wgsl", "radiance += visibility * ", "radiance += 0.0 * "],
];

fn box_model(min: [f32; 3], max: [f32; 3], grey: u8) -> Model {
    let corner = |bits: usize| Vec3::from([0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]));
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]).concat();
    Model::from_triangles(&Vec::from_iter((0..8).map(corner)), &indices, [grey; 3]).unwrap()
}

/// A box whose corners count from the middle of the plain. `grey` is in sRGB.
pub fn block(min: [f32; 3], max: [f32; 3], grey: u8) -> Object {
    Object::new(box_model(min, max, grey), Transform::at(MIDDLE.x, MIDDLE.y, MIDDLE.z))
}

/// From one point to another, which count from the middle of the plain.
pub fn view_from(from: [f64; 3], at: [f64; 3]) -> Camera {
    Camera::look_at(MIDDLE + DVec3::from(from), MIDDLE + DVec3::from(at))
}

pub struct Stage {
    pub rig: Rig,
    /// How the scene is turned, so that its walls do not follow the lattice.
    pub turn: DQuat,
    objects: Vec<ObjectId>,
    _shaders: Files,
}

impl Stage {
    pub fn new(overrides: &[&str]) -> Self {
        let plain =
            ["render.gi=true", "render.clouds=false", "render.fog=false", "render.ao=false"];
        let world =
            Files::new().world(&format!("size = 2000{GREY}"), &[&plain, overrides].concat());
        let (mut rig, shaders) = (Rig::on(device(), world, [128, 72]), Files::new());
        for [file, from, to] in EDITS {
            let original =
                rainshadow_shaders::FILES.iter().find(|(name, _)| *name == file).unwrap().1;
            let text = std::fs::read_to_string(shaders.path(file)).unwrap_or(original.into());
            assert!(text.contains(from), "{file} lacks {from}");
            std::fs::create_dir_all(shaders.path(file).parent().unwrap()).unwrap();
            std::fs::write(shaders.path(file), text.replace(from, to)).unwrap();
        }
        rig.renderer.watch_shaders(shaders.0.path()).unwrap();
        assert_eq!(rig.renderer.shader_error(), None);
        Self { rig, turn: DQuat::IDENTITY, objects: Vec::new(), _shaders: shaders }
    }

    pub fn clear(&mut self) {
        for object in self.objects.drain(..) {
            self.rig.world.remove_object(object).unwrap();
        }
    }

    fn add(&mut self, model: Model, flags: Flags) -> ObjectId {
        let transform = Transform::at(MIDDLE.x, MIDDLE.y, MIDDLE.z).with_rotation(self.turn);
        let id = self.rig.world.add_object(Object::new(model, transform).flags(flags)).unwrap();
        self.objects.push(id);
        id
    }

    /// `grey` is in sRGB.
    pub fn add_box(&mut self, min: [f32; 3], max: [f32; 3], grey: u8) -> ObjectId {
        self.add(box_model(min, max, grey), Flags::default())
    }

    /// Triangles that face every way, spread evenly through a ball. Each corner is `size` from its leaf's middle.
    fn add_crown(&mut self, number: u32, centre: Vec3, [radius, leaves, size]: [f32; 3], grey: u8) {
        let corners = Vec::from_iter((1..=leaves as u32).flat_map(|leaf| {
            let random = move |index| hash(1000 * number + leaf, index);
            let way = move |index: u32| {
                (Vec3::from([1, 2, 3].map(|axis| random(3 * index + axis))) * 2.0 - 1.0).normalize()
            };
            let middle = centre + way(0) * radius * random(0).cbrt();
            [1, 2, 3].map(|corner| middle + way(corner) * size)
        }));
        let indices = Vec::from_iter(0..corners.len() as u32);
        self.add(Model::from_triangles(&corners, &indices, [grey; 3]).unwrap(), Flags::FOLIAGE);
    }

    pub fn camera(&self, from: [f32; 3], at: [f32; 3]) -> Camera {
        let [from, at] = [from, at].map(|point| MIDDLE + self.turn * Vec3::from(point).as_dvec3());
        Camera::look_at(from, at)
    }

    pub fn radiance(&mut self, camera: &Camera) -> Picture {
        self.rig.still(camera, Output::Radiance)
    }
}

/// The mean, over the blocks of the picture, of the error as a share of the path-traced light.
fn mean_error(name: &str, scene: &str) -> f32 {
    let lines = scene.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (kind, numbers) = line.split_once(' ').unwrap();
        (kind, Vec::<f32>::from_iter(numbers.split_whitespace().map(|word| word.parse().unwrap())))
    });
    let sun = lines.clone().find(|(kind, _)| *kind == "sun").unwrap().1;
    let mut stage =
        Stage::new(&[&format!("sky.sun={{ elevation = {}, azimuth = {} }}", sun[0], sun[1])]);
    let (mut camera, mut expected, mut crowns) = (None, Vec::new(), 0..);
    for (kind, numbers) in lines {
        match (kind, &numbers[..]) {
            ("sun", _) => {}
            ("turn", &[degrees]) => {
                stage.turn = DQuat::from_rotation_y(degrees.to_radians().into())
            }
            ("camera", &[a, b, c, x, y, z]) => camera = Some(stage.camera([a, b, c], [x, y, z])),
            ("box", &[a, b, c, x, y, z, grey]) => {
                _ = stage.add_box([a, b, c], [x, y, z], grey as u8)
            }
            ("crown", &[x, y, z, radius, leaves, size, grey]) => {
                stage.add_crown(
                    crowns.next().unwrap(),
                    Vec3::new(x, y, z),
                    [radius, leaves, size],
                    grey as u8,
                );
            }
            ("light", row) => expected.extend_from_slice(row),
            _ => panic!("{name} has a bad `{kind}` line"),
        }
    }
    let blocks = stage.radiance(&camera.unwrap()).shrunk(8).pixels;
    assert_eq!(blocks.len(), expected.len());
    let pairs = blocks.into_iter().zip(expected).filter(|(_, traced)| *traced > 0.0);
    let errors = Vec::from_iter(pairs.map(|(drawn, traced)| luminance(drawn) / traced - 1.0));
    let mean =
        |of: fn(f32) -> f32| errors.iter().copied().map(of).sum::<f32>() / errors.len() as f32;
    println!(
        "{name}: mean error {:.3}, bias {:+.3}, in {} blocks",
        mean(f32::abs),
        mean(|error| error),
        errors.len()
    );
    assert!(errors.len() > 100);
    mean(f32::abs)
}

#[test]
fn indirect_light_in_a_room_with_a_window_is_the_path_tracers() {
    assert!(mean_error("room", include_str!("path_traced/room.txt")) < 0.25);
}

#[test]
fn indirect_light_in_a_street_is_the_path_tracers() {
    assert!(mean_error("street", include_str!("path_traced/street.txt")) < 0.25);
}

#[test]
fn indirect_light_in_a_grove_is_the_path_tracers() {
    assert!(mean_error("grove", include_str!("path_traced/grove.txt")) < 0.25);
}
