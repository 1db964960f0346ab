//! Timing frames of a world.

use std::time::{Duration, Instant};

use rainshadow::{Camera, FrameStats, Renderer, View, World, wgpu};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
pub type Device = (wgpu::Device, wgpu::Queue);
type Animation = dyn FnMut(&mut World, f64) -> Result<()>;

pub fn device() -> Result<Device> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter =
        pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
    println!("{}, {}", adapter.get_info().name, adapter.get_info().driver_info);
    Ok(pollster::block_on(
        adapter.request_device(&Renderer::requirements(&adapter).device_descriptor()),
    )?)
}

pub struct Case {
    pub world: World,
    renderer: Renderer,
    view: View,
    target: wgpu::TextureView,
    /// It is called before each frame with the seconds flown, to move things.
    pub animate: Box<Animation>,
    /// The times of each frame, of its G-buffer pass, and of moving things and recording it.
    pub frames: Vec<([Duration; 3], FrameStats)>,
    /// Each frame's passes.
    pub passes: Vec<Vec<(&'static str, Duration)>>,
}

impl Case {
    pub fn new((device, queue): &Device, world: World, size: [u32; 2]) -> Result<Self> {
        let mut renderer = Renderer::new(device, queue, world.settings().clone())?;
        let view = renderer.create_view(size, wgpu::TextureFormat::Rgba8UnormSrgb)?;
        Ok(Self {
            target: renderer.create_target(&view)?,
            world,
            renderer,
            view,
            animate: Box::new(|_, _| Ok(())),
            frames: Vec::new(),
            passes: Vec::new(),
        })
    }

    /// The frame that is slower than this `share` of the others, with its passes that took a hundredth of it or more.
    fn describe(&self, share: f64) -> String {
        let mut order = Vec::from_iter(0..self.frames.len());
        order.sort_by_key(|frame| self.frames[*frame].0[0]);
        let frame = order[((order.len() - 1) as f64 * share) as usize];
        let whole = self.frames[frame].0[0];
        let passes = self.passes[frame].iter().filter(|(_, time)| *time > whole / 100);
        format!(
            "frame {frame}, {whole:.0?}: {}",
            Vec::from_iter(passes.map(|(name, time)| format!("{name} {time:.0?}"))).join(", ")
        )
    }

    fn time(&mut self, camera: &Camera, seconds: f64) -> Result<()> {
        let begun = Instant::now();
        self.world.advance(Duration::from_secs(1) / 60, &[camera.position])?;
        (self.animate)(&mut self.world, seconds)?;
        let stats = self.renderer.render(&self.world, &mut self.view, camera, &self.target)?;
        let recorded = begun.elapsed();
        let passes = self.renderer.measure(&mut self.view)?.passes;
        let gbuffer = passes.iter().find(|pass| pass.0 == "gbuffer");
        self.frames.push((
            [begun.elapsed(), gbuffer.ok_or("the adapter has no timestamps")?.1, recorded],
            stats,
        ));
        self.passes.push(passes);
        Ok(())
    }
}

/// Settles the cases, then draws them in turn, so that all meet the same machine. `camera` is given
/// the seconds flown.
pub fn fly(cases: &mut [Case], frames: u32, camera: impl Fn(&World, f64) -> Camera) -> Result<()> {
    for Case { world, renderer, view, target, frames, passes, .. } in cases.iter_mut() {
        renderer.warm_up(world, view)?;
        renderer.render_settled(world, view, &camera(world, 0.0), target)?;
        frames.clear();
        passes.clear();
    }
    (1..=frames).try_for_each(|frame| {
        let seconds = f64::from(frame) / 60.0;
        cases.iter_mut().try_for_each(|case| case.time(&camera(&case.world, seconds), seconds))
    })
}

/// Prints the medians of the frame's time, of the G-buffer's and of the CPU's, and the slowest frames.
pub fn compare(what: &str, cases: [&Case; 2]) {
    println!("{what}");
    for (index, part) in ["frame", "G-buffer", "CPU"].into_iter().enumerate() {
        let [[first, first_worst], [second, second_worst]] = cases.map(|case| {
            let mut times = Vec::from_iter(case.frames.iter().map(|(times, _)| times[index]));
            times.sort();
            [times[times.len() / 2], times[times.len() - 1]]
        });
        println!(
            "  {part}: {first:.1?} and {second:.1?}, a ratio of {:.2}",
            second.div_duration_f64(first)
        );
        if index == 0 {
            let [one, other] =
                [first_worst.div_duration_f64(first), second_worst.div_duration_f64(second)];
            println!("  slowest frame: {one:.2} and {other:.2} times the median");
            for (case, name) in cases.into_iter().zip(["first", "second"]) {
                for (share, rank) in [(0.5, "median"), (1.0, "slowest")] {
                    println!("    the {name}'s {rank} is {}", case.describe(share));
                }
            }
        }
    }
}
