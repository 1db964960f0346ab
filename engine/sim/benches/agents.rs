//! Times the tick with agents in it. An argument chooses one case by its name. docs/performance.md has the method.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use rainshadow_sim::{AgentGroup, Simulation, TickTimes};
use rainshadow_world::{OpenOptions, World};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

type Bench = fn() -> Result<()>;

const STEP: Duration = Duration::from_nanos(16_666_667);
const VILLAGE: DVec3 = DVec3::new(4260.0, 0.0, 5860.0);

struct Scene {
    world: World,
    simulation: Simulation,
    times: Vec<TickTimes>,
}

impl Scene {
    fn of(mut world: World, groups: impl IntoIterator<Item = AgentGroup>) -> Result<Self> {
        let mut simulation = Simulation::new(&mut world)?;
        groups.into_iter().try_for_each(|group| simulation.add_agents(&world, group).map(drop))?;
        Ok(Self { world, simulation, times: Vec::new() })
    }

    /// 50,000 who wander, spread evenly over the built-in world, and 500 more in its village.
    fn peopled_land() -> Result<Self> {
        let land = AgentGroup::new(DVec3::new(4096.0, 0.0, 4096.0), 50_000).spread(4096.0);
        Self::of(options().built_in()?, [land, AgentGroup::new(VILLAGE, 500).spread(120.0)])
    }

    /// The viewer's eyes are at X and Z, if there is one.
    fn tick(&mut self, viewer: Option<DVec2>) -> Result<()> {
        let eyes = viewer
            .map(|at| DVec3::new(at.x, self.world.terrain().height_at(at.x, at.y) + 1.7, at.y));
        self.simulation.tick(&mut self.world, eyes.as_slice())?;
        self.times.extend(self.simulation.tick_times());
        Ok(())
    }

    /// Prints the times so far, forgets them, and returns their median.
    fn report(&mut self, name: &str) -> f64 {
        let percentile = |times: &mut [Duration], percent: usize| {
            times.sort_unstable();
            times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3
        };
        let mut totals = Vec::from_iter(self.times.iter().map(TickTimes::total));
        let slowest = (0..totals.len()).max_by_key(|tick| totals[*tick]).unwrap_or(0);
        let mean = totals.iter().sum::<Duration>().as_secs_f64() * 1e3 / totals.len() as f64;
        let [median, high, most] = [50, 99, 100].map(|percent| percentile(&mut totals, percent));
        let mut stages = BTreeMap::<_, Vec<_>>::new();
        self.times
            .drain(..)
            .flat_map(|tick| tick.stages())
            .for_each(|(stage, time)| stages.entry(stage).or_default().push(time));
        println!(
            "{name}: median {median:.2} ms, mean {mean:.2}, 99th percentile {high:.2}, most {most:.2} at tick {slowest}"
        );
        for (name, percent) in [("medians", 50), ("slowest", 100)] {
            let each = stages.iter_mut().map(|(stage, times)| (stage, percentile(times, percent)));
            println!("  {name}: {:.2?}", Vec::from_iter(each));
        }
        println!(
            "  {:?}\n  {:?}",
            self.simulation.agents().stats(),
            self.simulation.navigation().stats()
        );
        median
    }
}

fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_sim::registry())
}

/// Four groups of 250 people cross a square with pillars, with no viewer, so all are in full detail.
fn thousand() -> Result<()> {
    let pillar = |at: u32| {
        format!(
            "{{ model = 'builtin:lamp-post', position = [{}, 0, {}] }}",
            170 + at % 7 * 10,
            170 + at / 7 * 10
        )
    };
    let pillars = Vec::from_iter((0..49).map(pillar)).join(", ");
    let text =
        format!("format = 1\nterrain = {{ size = 400, layers = [{{}}] }}\nobjects = [{pillars}]");
    let middle = DVec3::new(200.0, 0.0, 200.0);
    let groups = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|side| {
        AgentGroup::new(middle + 35.0 * side, 250).spread(16.0).goal(middle - 45.0 * side)
    });
    let mut runs = Vec::new();
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        runs.push((pool, Scene::of(options().parse(&text, "")?, groups.clone())?));
    }
    // They take turns, a second at a time, so that a noisy machine slows both alike.
    for second in 0..50 {
        for (pool, scene) in &mut runs {
            pool.install(|| (0..60).try_for_each(|_| scene.tick(None)))?;
            scene.times.truncate(if second < 2 { 0 } else { usize::MAX });
        }
    }
    let mut outcomes = Vec::new();
    for (pool, scene) in &mut runs {
        let median =
            scene.report(&format!("1,000 agents on {} threads", pool.current_num_threads()));
        let agents = scene.simulation.agents();
        outcomes.push((
            median,
            Vec::from_iter(
                agents.groups().flat_map(|(id, _)| agents.members(id)).map(|at| at.position),
            ),
        ));
    }
    println!("two threads are {:.2} times as fast", outcomes[0].0 / outcomes[1].0);
    if outcomes[0].1 == outcomes[1].1 { Ok(()) } else { Err("their results differ".into()) }
}

/// A viewer stands in the village for 20 s, and then rides off at 15 m/s for 30. It runs in real time, as the
/// builders of tiles count on that.
fn land() -> Result<()> {
    let (mut scene, start) = (Scene::peopled_land()?, DVec2::new(VILLAGE.x, VILLAGE.z));
    let tick = |scene: &mut Scene, viewer| {
        let begun = Instant::now();
        scene.tick(Some(viewer)).map(|()| std::thread::sleep(STEP.saturating_sub(begun.elapsed())))
    };
    (0..1200).try_for_each(|_| tick(&mut scene, start))?;
    scene.report("50,500 agents, from the village");
    (0..1800).try_for_each(|at| tick(&mut scene, start + DVec2::new(0.15, 0.2) * f64::from(at)))?;
    scene.report("50,500 agents, on the move");
    Ok(())
}

/// A viewer spirals out over the whole world for an hour, at 12 m/s.
fn hour() -> Result<()> {
    let mut scene = Scene::peopled_land()?;
    for tick in 0..3600 * 60 {
        let radius = 3900.0 * (f64::from(tick) / 216_000.0).sqrt();
        scene.tick(Some(DVec2::from_angle(radius / 176.0) * radius + 4096.0))?;
    }
    scene.report("an hour of wandering");
    Ok(())
}

fn main() -> Result<()> {
    let chosen = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let all: [(&str, Bench); 3] = [("thousand", thousand), ("land", land), ("hour", hour)];
    all.into_iter()
        .filter(|(name, _)| chosen.as_deref().is_none_or(|own| own == *name))
        .try_for_each(|(_, run)| run())
}
