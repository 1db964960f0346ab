//! Drives a cart through the built-in village at dusk, with a lantern and dust, and writes the frames.
//!
//! `cargo run --release --example cart [FRAMES]`

use std::f64::consts::TAU;
use std::time::Duration;

use rainshadow::effects::{Emitter, EmitterKind};
use rainshadow::glam::{DQuat, DVec2, DVec3, Vec3};
use rainshadow::{Camera, Light, Model, ModelMaterial, ModelMesh, Object, ObjectId, Renderer};
use rainshadow::{TimeOfDay, Transform, World, WorldError, wgpu};
use rainshadow_sim::{Route, Simulation};

const SIZE: [u32; 2] = [640, 360];
const LANE: [[f64; 2]; 4] =
    [[4208.0, 5867.0], [4265.0, 5859.0], [4330.0, 5850.0], [4400.0, 5820.0]];
const SPEED: f64 = 3.5;
const WHEEL_RADIUS: f64 = 0.6;

/// A model of boxes, each given by its centre, its size and its turn about X.
fn boxes(
    colour: [f32; 3],
    parts: impl IntoIterator<Item = ([f64; 3], [f64; 3], f64)>,
) -> Result<Model, WorldError> {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for (centre, size, turn) in parts {
        let first = positions.len() as u32;
        indices
            .extend(FACES.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d].map(|at| first + at)));
        positions.extend((0..8).map(|corner| {
            let side = DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1) - 0.5));
            (DQuat::from_rotation_x(turn) * (DVec3::from(centre) + side * DVec3::from(size)))
                .as_vec3()
        }));
    }
    let material = ModelMaterial::new().colour(colour.into()).roughness(0.8);
    Model::from_meshes([ModelMesh::new(&positions, &indices).material(material)])
}

/// Returns the cart, which faces +Z, and its wheels.
fn add_cart(world: &mut World) -> Result<(ObjectId, Vec<ObjectId>), WorldError> {
    let mut frame = vec![
        ([0.0, 0.75, 0.0], [1.3, 0.06, 2.6], 0.0),
        ([0.6, 1.5, -1.25], [0.05, 1.5, 0.05], 0.0),
    ];
    for side in [-1.0, 1.0] {
        frame.push(([0.0, WHEEL_RADIUS, 0.85 * side], [1.6, 0.1, 0.1], 0.0));
        for height in [0.88, 1.08] {
            frame.push(([0.65 * side, height, 0.0], [0.04, 0.16, 2.6], 0.0));
            frame.push(([0.0, height, 1.3 * side], [1.3, 0.16, 0.04], 0.0));
        }
    }
    let cart = world
        .add_object(Object::new(boxes([0.3, 0.17, 0.08], frame)?, Transform::at(0.0, 0.0, 0.0)))?;

    let turns = |count: u32| (0..count).map(move |step| TAU * f64::from(step) / f64::from(count));
    let spokes = turns(10)
        .map(|turn| ([0.0, WHEEL_RADIUS / 2.0, 0.0], [0.04, WHEEL_RADIUS - 0.04, 0.04], turn));
    let rim = turns(24).map(|turn| ([0.0, WHEEL_RADIUS - 0.035, 0.0], [0.08, 0.07, 0.16], turn));
    let wheel = boxes([0.16, 0.1, 0.06], spokes.chain(rim))?;
    let mut wheels = Vec::new();
    for (x, z) in [(-0.8, -0.85), (0.8, -0.85), (-0.8, 0.85), (0.8, 0.85)] {
        let hub = Transform::at(x, WHEEL_RADIUS, z);
        wheels.push(world.add_object(Object::new(wheel.clone(), hub).parent(cart))?);
        let dust = Emitter::new(EmitterKind::Dust, DVec3::new(x, 0.05, z - 0.3));
        world.add_emitter(dust.parent(cart).scale(0.5).per_metre(3.0))?;
    }

    let glass = boxes([0.1; 3], [([0.0; 3], [0.14, 0.2, 0.14], 0.0)])?;
    let lantern =
        Object::new(glass, Transform::at(0.6, 2.35, -1.25)).emission(Vec3::new(300.0, 130.0, 30.0));
    let lantern = world.add_object(lantern.casts_shadow(false).parent(cart))?;
    let light = world.add_light(Light::new(DVec3::ZERO, 60.0).colour([255, 190, 120]))?;
    world.attach_light(light, Some(lantern))?;
    Ok((cart, wheels))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames: u32 = std::env::args().nth(1).map_or(Ok(30), |count| count.parse())?;
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let needs = Renderer::requirements(&adapter);
    let (device, queue) = pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;

    let mut world = World::built_in()?;
    world.set_time(TimeOfDay::from_hours(22.1));
    let (cart, wheels) = add_cart(&mut world)?;
    let mut simulation = Simulation::new(&mut world)?;
    simulation.set_route(
        &mut world,
        cart,
        Some(Route::new(LANE.map(DVec2::from), SPEED).above_ground(0.0)),
    )?;

    let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
    let mut view = renderer.create_view(SIZE, wgpu::TextureFormat::Rgba8UnormSrgb)?;
    let target = renderer.create_target(&view)?;
    let mut camera = world.default_camera();
    // It sets off three seconds before the first frame, so that there is dust behind it.
    for frame in -90..frames as i32 {
        // The ticks run at 60 a second, whatever the frames do.
        simulation.update_with(
            &mut world,
            Duration::from_secs(1) / 30,
            &[camera.position],
            |world, step| {
                let roll = DQuat::from_rotation_x(SPEED * step.as_secs_f64() / WHEEL_RADIUS);
                wheels.iter().try_for_each(|wheel| {
                    let now = world.object_transform(*wheel)?;
                    world.move_object(*wheel, now.with_rotation((roll * now.rotation).normalize()))
                })
            },
        )?;
        let centre = world.drawn_object_pose(cart)?.position + DVec3::Y * 1.3;
        camera = Camera::look_at(centre + DVec3::new(-4.5, 0.7, 4.8), centre);
        if frame == 0 {
            renderer.render_settled(&world, &mut view, &camera, &target)?;
        }
        if frame >= 0 {
            renderer.render(&world, &mut view, &camera, &target)?;
            let (name, pixels) = (format!("cart-{frame:03}.png"), renderer.read_pixels(&target)?);
            image::save_buffer(&name, &pixels, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
            println!("wrote {name}");
        }
    }
    Ok(())
}
