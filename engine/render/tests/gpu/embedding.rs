//! What a host can add to a frame, and take from it.

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::wgpu::TextureFormat;
use rainshadow::{Camera, Flags, Output, PageMap, PassPoint, wgpu};

use crate::rig::{
    Picture, Rig, SIZE, above, assert_near, device, flat, looking, plain_with, repeat_until,
};

/// A red triangle 10 m below the camera, over the picture's middle.
const SURFACE: &str = "
#import rainshadow::host::camera::clip_position
#import rainshadow::host::material::{HOST_A, Material, write_material}
#import rainshadow::gbuffer::surface::GBufferOutput
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    var corners = array(vec2f(-3.0, -2.0), vec2f(3.0, -2.0), vec2f(0.0, 3.0));
    return clip_position(vec3f(corners[index].x, -10.0, corners[index].y));
}
@fragment fn fragment() -> GBufferOutput {
    return write_material(Material(vec3f(0.8, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), 1.0, 0.0, HOST_A));
}";

/// That triangle again, sliding east by a quarter of a metre in each frame.
const SLIDING: &str = "
#import rainshadow::host::camera::clip_position
#import rainshadow::host::material::{default_material, write_moving_material}
#import rainshadow::gbuffer::surface::GBufferOutput
struct Varyings { @builtin(position) position: vec4f, @location(0) relative: vec3f }
@vertex fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    var corners = array(vec2f(-3.0, -2.0), vec2f(3.0, -2.0), vec2f(0.0, 3.0));
    let relative = vec3f(corners[index].x, -10.0, corners[index].y);
    return Varyings(clip_position(relative), relative);
}
@fragment fn fragment(in: Varyings) -> GBufferOutput {
    var material = default_material();
    material.albedo = vec3f(0.8, 0.0, 0.0);
    return write_moving_material(material, in.relative, vec3f(0.25, 0.0, 0.0));
}";

/// 500 cd/m² of green wherever that triangle is.
const GLOW: &str = "
#import rainshadow::host::camera::{cover_picture, pre_exposure}
#import rainshadow::host::material::HOST_A
#import rainshadow::host::scene::{depth_at, is_sky, material_at, position_at}
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return cover_picture(index);
}
@fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let is_placed = abs(depth_at(pixel.xy) - 10.0) + abs(position_at(pixel.xy).y + 10.0) < 0.01;
    let is_ours = material_at(pixel.xy).flags == HOST_A && is_placed && !is_sky(pixel.xy);
    return vec4f(0.0, 500.0 * pre_exposure(), 0.0, 1.0) * f32(is_ours);
}";

/// Every WGSL name that a release documents for a host's passes, with its type.
const RELEASED_NAMES: &str = "
#import rainshadow::gbuffer::surface::GBufferOutput
#import rainshadow::host::camera::{clip_position, cover_picture, picture_size, pre_exposure}
#import rainshadow::host::material::{DRY, FOLIAGE, HOST_A, HOST_B, MOVING, TERRAIN, Material, write_material}
#import rainshadow::host::scene::{depth_at, is_sky, material_at, position_at}
@fragment fn fragment() -> GBufferOutput {
    let pixel: vec2f = picture_size();
    let position: vec3f = position_at(pixel);
    let clip: vec4f = clip_position(position);
    let corner: vec4f = cover_picture(0u);
    let exposure: f32 = pre_exposure();
    let depth: f32 = depth_at(pixel);
    let sky: bool = is_sky(pixel);
    let found: Material = material_at(pixel);
    let flags: u32 = found.flags | MOVING | TERRAIN | DRY | FOLIAGE | HOST_A | HOST_B;
    return write_material(Material(found.albedo, found.normal, found.roughness, found.metallic, flags));
}";

#[test]
fn the_released_wgsl_names_compile_with_their_types() {
    let renderer = Rig::new(flat(64.0)).renderer;
    renderer.create_shader_module(RELEASED_NAMES).unwrap();
    for (from, to) in [("depth: f32", "depth: u32"), ("pre_exposure", "absent")] {
        assert!(renderer.create_shader_module(&RELEASED_NAMES.replace(from, to)).is_err(), "{to}");
    }
}

fn pipeline(rig: &Rig, point: PassPoint, source: &str) -> (PassPoint, wgpu::RenderPipeline) {
    let (module, pass) =
        (&rig.renderer.create_shader_module(source).unwrap(), rig.renderer.pass_layout(point));
    let layout = device().0.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &Vec::from_iter(pass.bind_group_layouts.iter().map(Some)),
        ..Default::default()
    });
    let (entry_point, options) = (None, Default::default);
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: options(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: options(),
            targets: &pass.targets,
        })
        .filter(|_| point != PassPoint::Shadows),
        depth_stencil: Some(pass.depth),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    };
    (point, device().0.create_render_pipeline(&descriptor))
}

fn still_with(
    rig: &mut Rig,
    camera: &Camera,
    pipelines: &[(PassPoint, wgpu::RenderPipeline)],
) -> Picture {
    rig.view.mark_changed();
    let draw = |frame: &mut rainshadow::Frame<'_>| {
        let now = frame.point();
        for (_, pipeline) in pipelines.iter().filter(|(point, _)| *point == now) {
            let mut pass = frame.begin_pass("host");
            pass.set_pipeline(pipeline);
            pass.draw(0..3, 0..1);
        }
    };
    repeat_until("a settled picture", || {
        let stats = rig.renderer.render_with(&rig.world, &mut rig.view, camera, &rig.target, draw);
        stats.unwrap().is_settled
    });
    rig.picture(camera)
}

#[test]
fn a_host_adds_a_surface_and_then_finds_it_after_lighting() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), looking([30.0, 20.0, 30.0], [30.0, 0.0, 30.0]));
    rig.view.set_output(Output::Radiance);
    let pipelines = [
        pipeline(&rig, PassPoint::AfterGBuffer, SURFACE),
        pipeline(&rig, PassPoint::AfterLighting, GLOW),
    ];
    let lit = still_with(&mut rig, &camera, &pipelines[..1]);
    let (red, ground) = (lit.towards([30.0, 10.0, 30.0]), lit.towards([45.0, 0.0, 30.0]));
    assert!(red.x > 2.0 * ground.x && red.y < ground.y / 3.0, "{red} on {ground}");
    let glowing = still_with(&mut rig, &camera, &pipelines);
    assert_near(glowing.towards([30.0, 10.0, 30.0]), [0.0, 500.0, 0.0], 5.0);
    assert_near(glowing.towards([45.0, 0.0, 30.0]), ground, 1.0);

    let (gbuffer, middle) = (rig.view.gbuffer(), (SIZE[0] * SIZE[1] / 2 + SIZE[0] / 2) as usize);
    assert_eq!(
        [&gbuffer.albedo, &gbuffer.normal, &gbuffer.material, &gbuffer.depth]
            .map(|view| view.texture().format()),
        [
            TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Rgb10a2Unorm,
            TextureFormat::Rgba8Unorm,
            TextureFormat::Depth32Float
        ]
    );
    let texel = |texture| rig.renderer.read_pixels(texture).unwrap().as_chunks::<4>().0[middle];
    assert_eq!(Flags::from_byte(texel(&gbuffer.material)[3]), Flags::HOST_A);
    let clip = Vec3::Z * f32::from_ne_bytes(texel(&gbuffer.depth));
    assert_near(
        rig.view.clip_from_relative().inverse().project_point3(clip),
        [0.0, -10.0, 0.0],
        0.05,
    );
}

#[test]
fn a_host_surface_writes_motion_and_casts_a_shadow_when_asked() {
    let mut rig = plain_with(&["sky.sun={ elevation = 45, azimuth = 90 }"]);
    let camera = Camera::top_down(DVec3::new(1000.0, 20.0, 1000.0), 32.0);
    let pipelines =
        [PassPoint::AfterGBuffer, PassPoint::Shadows].map(|point| pipeline(&rig, point, SLIDING));
    rig.view.set_output(Output::Motion);
    // 8 pixels to a metre.
    assert_near(
        still_with(&mut rig, &camera, &pipelines).at(1000.0, 1000.0),
        [2.0, 0.0, 0.0],
        0.02,
    );

    rig.view.set_output(Output::Shadow);
    let corners = [DVec3::new(997.0, 10.0, 998.0), DVec3::new(1003.0, 10.0, 1003.0)];
    for (casters, light) in [(None, 1.0), (Some(corners), 0.0), (None, 1.0)] {
        rig.view.set_host_casters(casters).unwrap();
        let shadow = still_with(&mut rig, &camera, &pipelines);
        assert_near(shadow.at(990.0, 1000.0), [light; 3], 0.02);
        assert_near(shadow.at(1000.0, 1000.0), [1.0; 3], 0.02);
    }
    for wrong in [[corners[1], corners[0]], [DVec3::NAN; 2]] {
        assert!(rig.view.set_host_casters(Some(wrong)).is_err());
    }
}

#[test]
fn every_kind_of_target_shows_the_same_picture() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 10.0));
    let expected = rig.lit(&camera).mean().y;
    let ten_bits = |texel: &[u8]| {
        f32::from(u16::from_le_bytes([texel[1], texel[2]]) >> 2 & 1023) / 1023.0 * 255.0
    };
    // A positive half float is a float with a shorter exponent.
    let half = |texel: &[u8]| {
        let bits = u32::from(u16::from_le_bytes([texel[2], texel[3]]));
        crate::rig::encode(f32::from_bits((bits << 13) + (112 << 23)))
    };
    let byte: fn(&[u8]) -> f32 = |texel| texel[1].into();
    for (format, green) in [
        (TextureFormat::Rgba8UnormSrgb, byte),
        (TextureFormat::Bgra8Unorm, byte),
        (TextureFormat::Rgb10a2Unorm, ten_bits),
        (TextureFormat::Rgba16Float, half),
    ] {
        let mut view = rig.renderer.create_view([64, 36], format).unwrap();
        let target = rig.renderer.create_target(&view).unwrap();
        rig.renderer.render_settled(&rig.world, &mut view, &camera, &target).unwrap();
        let actual = green(&rig.renderer.read_pixels(&target).unwrap());
        assert!((actual - expected).abs() < 2.5, "{format:?}: {actual} for {expected}");
    }
}

#[test]
fn the_page_maps_fill_as_pages_arrive() {
    let (mut rig, camera) = (
        plain_with(&["render.vt.pages_per_frame=2"]),
        Camera::look_at(DVec3::new(30.0, 1.0, 30.0), DVec3::ZERO),
    );
    assert!(!rig.renderer.draw_page_map(&rig.view, PageMap::Cache, &rig.target).unwrap());
    let brightness = |rig: &mut Rig| {
        [PageMap::Cache, PageMap::Table].map(|map| {
            assert!(rig.renderer.draw_page_map(&rig.view, map, &rig.target).unwrap());
            rig.picture(&camera).mean().element_sum()
        })
    };
    rig.frame(&camera);
    let first = brightness(&mut rig);
    rig.settle(&camera);
    let last = brightness(&mut rig);
    assert!(0.0 < first[0] && first[0] < last[0] && first[1] != last[1], "{first:?} {last:?}");
}
