//! Devices that fail, and arguments that make no sense.

use rainshadow::glam::DVec2;
use rainshadow::{Brush, Dab, Error, Output, Renderer, wgpu};

use crate::rig::{Files, GREY, Rig, SIZE, above, adapter, flat, looking};

fn own_device(limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
    pollster::block_on(adapter().request_device(&descriptor)).unwrap()
}

#[test]
fn a_lost_device_is_a_typed_error_and_the_world_carries_on() {
    let everything = "size = 200\n[[terrain.layers]]\n[sky]\nweather = 'thunderstorm'
[[objects]]\nmodel = 'builtin:cottage'\nposition = [100, 0, 80]\n[[water]]\nlevel = 0.2
[[foliage]]\nname = 'oak'\nmodel = 'builtin:oak'\ndensity = 0.002";
    let (first, camera) =
        (own_device(Default::default()), looking([100.0, 9.0, 120.0], [100.0, 3.0, 80.0]));
    let mut rig = Rig::on(&first, Files::new().world(everything, &[]), [96, 54]);
    rig.world.dab(Dab::new(Brush::Raise, DVec2::splat(100.0), 15.0).strength(3.0)).unwrap();
    let before = rig.lit(&camera);

    let Rig { world, mut renderer, mut view, target } = rig;
    let mid_frame =
        renderer.render_with(&world, &mut view, &camera, &target, |_| first.0.destroy());
    for outcome in [
        mid_frame.and_then(|_| renderer.measure(&mut view)).map(drop),
        renderer.render(&world, &mut view, &camera, &target).map(drop),
        renderer.read_pixels(&target).map(drop),
        renderer.resize_view(&mut view, SIZE),
        renderer.create_view(SIZE, wgpu::TextureFormat::Rgba8Unorm).map(drop),
        Renderer::new(&first.0, &first.1, Default::default()).map(drop),
    ] {
        assert!(matches!(outcome, Err(Error::DeviceLost)), "{outcome:?}");
    }
    let after = Rig::on(&own_device(Default::default()), world, [96, 54]).lit(&camera);
    assert!(before.mean().y > 10.0 && after.psnr(&before) > 45.0, "{}", after.psnr(&before));
}

#[test]
fn a_failed_allocation_is_an_error_and_the_renderer_carries_on() {
    let small = own_device(wgpu::Limits { max_buffer_size: 24 << 20, ..Default::default() });
    let (mut rig, camera) = (Rig::on(&small, flat(64.0), SIZE), above(30.0, 30.0, 10.0));
    let before = rig.still(&camera, Output::Albedo);
    let large = Files::new().world(&format!("size = 9000{GREY}"), &[]);
    let heights = vec![0.0; 4096 * 4096];
    let huge = rainshadow::OpenOptions::new()
        .heightmap("wide", [4096; 2], heights)
        .parse(&format!("format = 1\n[terrain]\nheightmap = 'wide'\nsize = 9000{GREY}"), "")
        .unwrap();
    let outcome = rig.renderer.render(&huge, &mut rig.view, &camera, &rig.target);
    assert!(matches!(outcome, Err(Error::Gpu(_))), "{outcome:?}");
    rig.world = large;
    assert!(rig.still(&camera, Output::Albedo).largest_difference(&before) < 0.01);
}

#[test]
fn nonsense_is_refused_and_leaves_the_view_as_it_was() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), looking([30.0, 5.0, 40.0], [30.0, 0.0, 20.0]));
    let before = rig.lit(&camera);
    let (mut nowhere, mut unturned) = (camera, camera);
    (nowhere.position.x, unturned.orientation.w) = (f64::NAN, f64::NAN);
    for bad in [nowhere, unturned, camera.with_fov(f64::NAN)] {
        let outcome = rig.renderer.render(&rig.world, &mut rig.view, &bad, &rig.target);
        assert!(matches!(outcome, Err(Error::World(_))), "{outcome:?}");
    }
    for size in [[0, 0], [9, 0], [u32::MAX, 1]] {
        assert!(matches!(rig.renderer.resize_view(&mut rig.view, size), Err(Error::Invalid(_))));
    }
    for size in [[1, 1], [2, 301], [303, 1], SIZE] {
        rig.renderer.resize_view(&mut rig.view, size).unwrap();
        rig.target = rig.renderer.create_target(&rig.view).unwrap();
        rig.frame(&camera);
    }
    assert!(rig.lit(&camera).largest_difference(&before) < 1.0);
}
