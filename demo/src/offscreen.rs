//! Drawing frames with no window, and measuring each.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rainshadow::{Camera, FrameStats, Measurements, Renderer, View, World, wgpu};
use rainshadow_sim::{Simulation, TickTimes};

use crate::Result;
use crate::cli::SceneArguments;
use crate::device::Device;
use crate::navigation_view::NavigationView;
use crate::{console, scene};

/// The share of terrain pixels that must have their mip for a frame to count as sharp.
const SHARP_ENOUGH: f32 = 0.99;

pub struct Frame {
    /// From the start of its ticks, or else from the call, until the GPU had finished.
    pub time: Duration,
    /// What the call itself took.
    pub cpu_time: Duration,
    pub stats: FrameStats,
    pub measurements: Measurements,
}

pub struct Offscreen {
    pub device: Device,
    pub world: World,
    pub simulation: Simulation,
    /// Of the ticks between frames.
    pub tick_times: Vec<TickTimes>,
    pub camera: Camera,
    navigation_view: Option<NavigationView>,
    pub renderer: Renderer,
    pub view: View,
    pub target: wgpu::TextureView,
    started: Instant,
    frames_drawn: u32,
    /// From the start of the process to the end of the first frame.
    pub startup: Option<Duration>,
    pub frames_to_sharp: Option<u32>,
    /// By all frames, those that settle included.
    pub pipelines_compiled: u32,
}

impl Offscreen {
    pub fn new(
        arguments: &SceneArguments,
        outputs: Vec<PathBuf>,
        format: wgpu::TextureFormat,
        started: Instant,
    ) -> Result<Self> {
        let (mut world, mut simulation, camera) = scene::open(arguments, outputs)?;
        world.wait_for_cloth();
        // No frame here is late, so none is cut short.
        simulation.set_catch_up(Duration::MAX);
        let device = Device::new(
            &wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
        )?;
        // Scripts read the adapter from the report.
        if std::io::stderr().is_terminal() {
            device.announce_software("expect a second or so for each frame");
        }
        let mut renderer = device.renderer(world.settings(), arguments)?;
        let view = renderer
            .create_view(arguments.size.unwrap_or(scene::USUAL_SIZE), format)
            .map_err(|error| format!("--size: {error}"))?;
        let target = renderer.create_target(&view)?;
        Ok(Self {
            device,
            world,
            simulation,
            tick_times: Vec::new(),
            camera,
            navigation_view: None,
            renderer,
            view,
            target,
            started,
            frames_drawn: 0,
            startup: None,
            frames_to_sharp: None,
            pipelines_compiled: 0,
        })
    }

    /// Ends `--record`, and fails if any of it could not be written.
    pub fn finish_recording(&mut self) -> Result<()> {
        Ok(self.simulation.physics_mut().finish_recording()?)
    }

    /// For a flight, which may meet anything. A still compiles only what it shows.
    pub fn warm_up(&mut self) -> Result<()> {
        let warm_up = self.renderer.warm_up(&self.world, &self.view)?;
        warm_up.wait(|done| console::progress("compiling shaders", done));
        Ok(())
    }

    pub fn draw(&mut self) -> Result<Frame> {
        let begun = Instant::now();
        let stats =
            self.renderer.render(&self.world, &mut self.view, &self.camera, &self.target)?;
        let cpu_time = begun.elapsed();
        let measurements = self.renderer.measure(&mut self.view)?;
        let time = begun.elapsed();
        if self.renderer.shader_error().is_some() {
            return Err("a shader has an error, so nothing is written".into());
        }
        crate::address::check_downloads()?;
        self.frames_drawn += 1;
        self.pipelines_compiled += stats.pipelines_compiled;
        self.startup.get_or_insert_with(|| self.started.elapsed());
        if measurements.sharp_share.is_some_and(|share| share >= SHARP_ENOUGH) {
            self.frames_to_sharp.get_or_insert(self.frames_drawn);
        }
        Ok(Frame { time, cpu_time, stats, measurements })
    }

    /// Runs the world for `step` more.
    pub fn run(&mut self, step: Duration) -> Result<()> {
        if step.is_zero() {
            // No tick will tell the world where the camera now is.
            self.world.advance(step, &[self.camera.position])?;
        }
        self.tick(step)
    }

    fn tick(&mut self, step: Duration) -> Result<()> {
        self.simulation.set_facings(&[self.camera.forward()])?;
        self.simulation.update(&mut self.world, step, &[self.camera.position])?;
        self.redraw_navigation()
    }

    /// From now on, with the mesh and the paths.
    pub fn show_navigation(&mut self) -> Result<()> {
        self.navigation_view = Some(NavigationView::default());
        self.redraw_navigation()
    }

    fn redraw_navigation(&mut self) -> Result<()> {
        let Self { navigation_view, simulation, world, camera, .. } = self;
        navigation_view.iter_mut().try_for_each(|view| view.show(simulation, world, camera, true))
    }

    /// Draws the same moment again until the ground is sharp, since a fast flight outruns the baking of pages.
    pub fn sharpen(&mut self, latest: &Frame) -> Result<()> {
        const MAX_REPEATS: usize = 12;
        let mut share = latest.measurements.sharp_share;
        for _ in 0..MAX_REPEATS {
            self.world.wait_for_cells();
            if share.is_none_or(|share| share >= SHARP_ENOUGH) {
                break;
            }
            share = self.draw()?.measurements.sharp_share;
        }
        // So that the next frame's cloth depends neither on the disk nor on where a film was resumed.
        self.world.wait_for_cloth();
        Ok(())
    }

    /// Runs the world for `step` more, and then draws it.
    pub fn draw_after(&mut self, step: Duration) -> Result<Frame> {
        let begun = Instant::now();
        self.tick(step)?;
        let ticking = begun.elapsed();
        self.tick_times.extend(self.simulation.tick_times());
        self.draw().map(|frame| Frame { time: frame.time + ticking, ..frame })
    }

    /// Draws until the picture is final. The last frame is that picture.
    pub fn settle(&mut self) -> Result<Vec<Frame>> {
        let mut frames = Vec::<Frame>::new();
        while !frames.last().is_some_and(|frame| frame.stats.is_settled) {
            frames.push(self.draw()?);
            self.world.wait_for_cells();
            // How many it takes is not known, so the bar slows as it goes.
            let count = frames.len() as f32;
            console::progress("settling", count / (count + 10.0));
        }
        console::progress("settling", 1.0);
        Ok(frames)
    }
}
