// A particle's flight in closed form. Under linear drag its velocity decays from that of its launch
// to that of the air, and noise along its time of birth makes a plume meander as a whole.

#import rainshadow::common::math::PI
#import rainshadow::common::noise::hash_cell
#import rainshadow::particles::particle::{DUST, FIRE, Particle, SPARKS}

// Particles of one emitter, born at even steps of time and place. Lengths are metres, and places are
// relative to the camera.
struct Run {
    // Where the oldest was born.
    origin: vec3f,
    // Its index among the frame's particles.
    first: u32,
    origin_step: vec3f,
    // Its number among all that the emitter has let go, and the step to the next that is drawn.
    number: u32,
    direction: vec3f,
    stride: u32,
    colour: vec3f,
    kind: u32,
    // The plane of the ground, by its height under `origin`.
    ground_gradient: vec2f,
    ground_height: f32,
    seed: u32,
    age: f32,
    age_step: f32,
    // How far every other particle has faded, on the way to twice the stride.
    pruning: f32,
    opacity: f32,
    size: f32,
    growth: f32,
    lifetime: f32,
    speed: f32,
    spread_cosine: f32,
    radius: f32,
    rise: f32,
    drag: f32,
    wind_share: f32,
}

struct Wind {
    velocity: vec2f,
    gusts: f32,
    // The clock, which wraps at 1,024 s.
    seconds: f32,
}

struct Motion {
    position: vec3f,
    velocity: vec3f,
}

// Four noises from -1 to 1. They wrap with the clock if `hertz` is a multiple of a quarter.
fn noise_in_time(seconds: f32, hertz: f32, seed: u32) -> vec4f {
    let cell = i32(floor(seconds * hertz));
    let ease = smoothstep(0.0, 1.0, fract(seconds * hertz));
    return mix(hash_cell(vec2i(cell & 255, 0), seed), hash_cell(vec2i((cell + 1) & 255, 0), seed), ease) * 2.0 - 1.0;
}

fn coast(start: Motion, air: vec3f, drag: f32, seconds: f32) -> Motion {
    let kept = exp(-drag * seconds);
    let excess = start.velocity - air;
    return Motion(start.position + air * seconds + excess * (1.0 - kept) / drag, air + excess * kept);
}

fn clearance(run: Run, position: vec3f) -> f32 {
    return position.y - run.ground_height - dot(run.ground_gradient, position.xz - run.origin.xz);
}

// It bounces twice, and then lies still. Each impact is found by bisection.
fn coast_and_bounce(run: Run, launch: Motion, air: vec3f, age: f32, restitution: f32) -> Motion {
    let normal = normalize(vec3f(-run.ground_gradient.x, 1.0, -run.ground_gradient.y));
    var start = launch;
    start.position.y -= min(clearance(run, start.position), 0.0);
    var left = age;
    for (var impact = 0u; impact < 3u; impact++) {
        let free = coast(start, air, run.drag, left);
        if clearance(run, free.position) >= 0.0 {
            return free;
        }
        var when = vec2f(0.0, left);
        for (var halving = 0u; halving < 14u; halving++) {
            let middle = 0.5 * (when.x + when.y);
            let is_above = clearance(run, coast(start, air, run.drag, middle).position) >= 0.0;
            when = select(vec2f(when.x, middle), vec2f(middle, when.y), is_above);
        }
        start = coast(start, air, run.drag, when.x);
        start.velocity = 0.55 * start.velocity - (0.55 + restitution) * dot(start.velocity, normal) * normal;
        left -= when.x;
    }
    return Motion(start.position, vec3f(0.0));
}

// The particle at `index` within its run.
fn fly(run: Run, index: u32, wind: Wind) -> Particle {
    let number = run.number + index * run.stride;
    let launch_dice = hash_cell(vec2i(i32(number), 0), run.seed);
    let place_dice = hash_cell(vec2i(i32(number), 1), run.seed);
    let flight_dice = hash_cell(vec2i(i32(number), 2), run.seed) * 2.0 - 1.0;
    let random = hash_cell(vec2i(i32(number), 3), run.seed);
    let age = max(run.age + f32(index) * run.age_step, 0.0);
    let born = wind.seconds - age;
    let from_centre = sqrt(place_dice.x);
    // Flames at the rim are short, and a fire puffs.
    let surge = noise_in_time(born, ceil(12.0 / run.lifetime) / 4.0, run.seed);
    let vigour = select(1.0, (1.0 - 0.5 * from_centre * from_centre) * (0.88 + 0.12 * surge.w), run.kind == FIRE);
    let life = age / (run.lifetime * vigour * mix(select(0.65, 0.3, run.kind == SPARKS), 1.0, launch_dice.w));

    let side = normalize(cross(run.direction, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(run.direction.y) > 0.9)));
    let across = mat2x3f(side, cross(run.direction, side));
    let turns = 2.0 * PI * vec2f(launch_dice.x, place_dice.y);
    let cosine = mix(1.0, run.spread_cosine, launch_dice.y);
    let heading = run.direction * cosine + across * vec2f(cos(turns.x), sin(turns.x)) * sqrt(max(1.0 - cosine * cosine, 0.0));
    let on_disc = across * vec2f(cos(turns.y), sin(turns.y)) * from_centre;
    let launch = Motion(run.origin + f32(index) * run.origin_step + on_disc * run.radius, heading * run.speed * mix(0.35, 1.0, launch_dice.z));

    // Gusts are the same for all emitters, so neighbouring plumes sway together.
    let breeze = vec3f(wind.velocity.x, 0.0, wind.velocity.y) * run.wind_share;
    let gust = noise_in_time(wind.seconds - 0.75 * age, 0.25, 7u).xyz + 0.5 * noise_in_time(born, 0.75, run.seed).xyz;
    let air = breeze + gust * vec3f(1.0, 0.5, 1.0) * length(breeze) * (0.08 + 0.25 * wind.gusts) + vec3f(0.0, run.rise, 0.0);

    let survival = select(1.0 + run.pruning, 1.0 - run.pruning, (number & run.stride) != 0u);
    var particle = Particle(vec3f(0.0), run.size, vec3f(0.0), life, run.colour, run.opacity, on_disc, run.kind, random.xyz, f32(run.stride) * survival);
    if run.kind == SPARKS {
        const SHUTTER_SECONDS = 1.0 / 24.0;
        let restitution = 0.15 + 0.3 * random.w;
        // Those that float are tossed by the eddies that carry them.
        let eddies = noise_in_time(age, 1.5, number).xyz * 0.25 * max(run.rise, 0.0) * min(age, 1.0);
        let head = coast_and_bounce(run, launch, air, age, restitution);
        let tail = coast_and_bounce(run, launch, air, max(age - SHUTTER_SECONDS, 0.0), restitution);
        particle.size *= mix(1.0, run.growth, life) * (0.6 + 0.8 * random.w);
        particle.position = 0.5 * (head.position + tail.position) + eddies + vec3f(0.0, particle.size, 0.0);
        particle.stretch = head.position - tail.position;
    } else if run.kind == FIRE {
        // The air that a fire draws in gathers its flames to a point.
        let motion = coast(launch, air * vec3f(1.0, 1.0 + 0.25 * flight_dice.y + 0.6 * (1.0 - from_centre), 1.0), run.drag, age);
        // Flames cling to what burns, so a carried torch streams back but does not come apart.
        let travel = run.origin_step / max(-run.age_step, 1e-6);
        let slip = travel * run.size / (run.size + 0.5 * length(travel) * run.lifetime) * 0.6;
        let waver = (0.7 * surge.xyz + 0.25 * flight_dice.xyz) * vec3f(1.0, 0.0, 1.0) * run.size * life * life;
        particle.size *= mix(1.0, run.growth, life) * (0.7 + 0.5 * random.w) * mix(0.4, 1.0, smoothstep(0.0, 0.3, life));
        particle.position = motion.position + (travel - slip) * age + waver - on_disc * min(run.radius, run.size) * 0.7 * life + vec3f(0.0, 0.45 * particle.size, 0.0);
        let lean = (0.1 * flight_dice.xyz - 0.15 * on_disc + vec3f(0.0, 0.3, 0.0)) * abs(run.rise);
        particle.stretch = normalize(motion.velocity - slip + lean + vec3f(0.0, 1e-3, 0.0)) * particle.size * (0.5 + 0.8 * life);
    } else {
        // A puff swells as it draws in air, and faster in a wind. It thins as it does.
        let motion = coast(launch, air, run.drag, age);
        let swelling = run.size * (run.growth - 1.0) * pow(age / run.lifetime, 0.75) + 0.07 * length(breeze) * age;
        let meander = noise_in_time(wind.seconds - 0.85 * age, 0.5, run.seed + 1u).xyz;
        particle.size = (run.size + swelling) * (0.75 + 0.5 * random.w);
        particle.position = motion.position + swelling * (0.33 * flight_dice.xyz + 0.3 * meander);
        particle.outward = flight_dice.xyz * 0.75;
        particle.opacity *= pow(run.size / (run.size + swelling), 0.5);
        // In a strong wind, puffs are drawn out to meet each other.
        let gap = motion.velocity * run.age_step / f32(run.stride);
        particle.stretch = gap * min(1.5, 2.0 * particle.size / max(length(gap), 1e-6));
        if run.kind == DUST {
            particle.position.y += max(0.22 * particle.size - clearance(run, particle.position), 0.0);
        }
    }
    particle.size *= f32(life < 1.0);
    return particle;
}
