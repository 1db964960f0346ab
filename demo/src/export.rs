//! `rainshadow export`: heights, albedo, layer weights, a mesh or plants, for other programs.

use rainshadow::glam::DVec2;
use rainshadow::{Export, Output, Texture, World, WorldError, wgpu};
use serde_json::json;

use crate::cli::{ExportArguments, ExportKind, SceneArguments, name_of};
use crate::device::Device;
use crate::output::OutputFile;
use crate::{Result, console, scene};

/// A picture is drawn in squares of at most this side, whose pages all fit the smallest cache.
const TILE: u32 = 1024;

pub fn run(arguments: &ExportArguments) -> Result<()> {
    use ExportKind::{Albedo, Heights, Mesh, Plants, Weights};
    let (path, what) = (&arguments.output, arguments.what);
    OutputFile::check(path)?;
    let mut world = scene::open_world(arguments.world.as_deref(), &arguments.set, None)?;
    crate::output::protect_inputs(&world, &SceneArguments::default(), [path.clone()])?;
    let picture = match what {
        Albedo | Mesh if !arguments.no_texture => Some(draw_albedo(&mut world, arguments)?),
        _ => None,
    };
    crate::address::check_downloads()?;
    let export = chosen(&world, arguments)?;
    let species = Vec::from_iter(arguments.species.iter().map(String::as_str));
    let written = match (what, &picture) {
        (Heights, _) => export.heights(path),
        (Weights, _) => export.weights(path),
        (Plants, _) => export.plants(&species, path),
        (Albedo, Some(picture)) => export.albedo(picture, path),
        (Albedo | Mesh, picture) => export.mesh(picture.as_ref(), path),
    }
    .map_err(as_option)?;
    // Coarse ground has then taken the place of some heights.
    crate::address::check_downloads()
        .inspect_err(|_| written.files.iter().for_each(|file| _ = std::fs::remove_file(file)))?;

    let [corner, opposite] = written.corners;
    let mut summary = json!({
        "what": name_of(what),
        "files": Vec::from_iter(written.files.iter().map(|file| file.to_string_lossy())),
        "area": [corner.x, corner.y, opposite.x, opposite.y],
        "crs": world.terrain().crs(),
    });
    match what {
        Plants => summary["count"] = written.size[0].into(),
        _ => [summary["width"], summary["height"]] = written.size.map(Into::into),
    }
    if what == Weights {
        summary["layers"] = world.terrain().layers().collect();
    }
    if let Some(range) = written.height_range {
        summary["height_range"] = json!(range);
    }
    rainshadow_server::print_result(&format!("{summary}\n"))
}

/// The API's arguments have the names of the options.
fn as_option(error: WorldError) -> String {
    match error {
        WorldError::Argument { .. } => format!("--{error}"),
        _ => error.to_string(),
    }
}

fn chosen<'a>(world: &'a World, arguments: &ExportArguments) -> Result<Export<'a>> {
    let mut export = Ok(world.export());
    if let Some([x0, z0, x1, z1]) = arguments.area {
        export = export.and_then(|all| all.area(DVec2::new(x0, z0), DVec2::new(x1, z1)));
    }
    if let Some(metres) = arguments.spacing {
        export = export.and_then(|all| all.spacing(metres));
    }
    if let Some(pixels) = arguments.pixels {
        export = export.and_then(|all| all.pixels(pixels));
    }
    Ok(export.map_err(as_option)?)
}

/// The ground's albedo from straight above, when it is dry.
fn draw_albedo(world: &mut World, arguments: &ExportArguments) -> Result<Texture> {
    let [width, height] = chosen(world, arguments)?.picture_size();
    let mut settings = world.settings().clone();
    (settings.foliage_distance, settings.taa, settings.clouds) = (0.0, false, false);
    (settings.shadows.cascades, settings.vt.compression) = (0, rainshadow::Compression::None);
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut renderer =
        Device::new(&instance, None)?.renderer(&settings, &SceneArguments::default())?;
    let tile = [width, height].map(|side| side.div_ceil(side.div_ceil(TILE)));
    let mut view = renderer.create_view(tile, wgpu::TextureFormat::Rgba8Unorm)?;
    view.set_output(Output::GroundAlbedo);
    let target = renderer.create_target(&view)?;
    world.set_weather("clear", Default::default())?;

    let tops = (0..height).step_by(tile[1] as usize);
    let firsts =
        tops.flat_map(|top| (0..width).step_by(tile[0] as usize).map(move |left| [left, top]));
    let (firsts, mut rgba) =
        (Vec::from_iter(firsts), vec![0; 4 * width as usize * height as usize]);
    for (done, [left, top]) in firsts.iter().copied().enumerate() {
        console::progress("drawing the ground", done as f32 / firsts.len() as f32);
        let camera = chosen(world, arguments)?.camera([left, top], tile);
        world.advance(Default::default(), &[camera.position])?;
        // A region's own rain has then wet nothing yet.
        world.restart_weather(Default::default())?;
        while !renderer.render(world, &mut view, &camera, &target)?.is_settled {
            renderer.measure(&mut view)?;
            world.wait_for_cells();
        }
        let (pixels, shown) =
            (renderer.read_pixels(&target)?, 4 * tile[0].min(width - left) as usize);
        let rows = rgba.chunks_mut(4 * width as usize).skip(top as usize);
        for (row, drawn) in rows.zip(pixels.chunks(4 * tile[0] as usize)) {
            row[4 * left as usize..][..shown].copy_from_slice(&drawn[..shown]);
        }
    }
    console::progress("drawing the ground", 1.0);
    rgba.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
    Ok(Texture::from_rgba([width, height], &rgba)?)
}
