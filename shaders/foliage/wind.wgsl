// Wind in plants: broad gusts, and a sum of short waves that the wind carries over low growth.

#import rainshadow::common::math::PI
#import rainshadow::foliage::plant::{Plant, batches, foliage}

const TURN: f32 = 2.0 * PI / #{SWAY_PERIOD}.0;

struct Sway {
    // How far the top moves along X and Z, as a share of the height: now, and a frame ago.
    lean: vec4f,
    // About -1 in a wave's trough, and 1 on its crest.
    wave: f32,
}

// Now, and a frame ago. A wave that turned with the wind would race over distant ground. So the waves
// are fixed, in whole cycles a period, and those whose crests lie across the wind count most.
fn wind_waves(place: vec2f) -> vec2f {
    var cycles = array(vec2f(61, 0), vec2f(29, 11), vec2f(52, 49), vec2f(15, 39), vec2f(0, 67), vec2f(-12, 27), vec2f(-55, 53), vec2f(-37, 16));
    let heading = foliage.wind * inverseSqrt(dot(foliage.wind, foliage.wind) + 1e-6);
    let carried = place.xyxy - foliage.drift;
    var sum = vec2f(0.0);
    for (var wave = 0; wave < 8; wave++) {
        let along = dot(normalize(cycles[wave]), heading);
        let phases = TURN * vec2f(dot(cycles[wave], carried.xy), dot(cycles[wave], carried.zw));
        sum += along * along * along * along * sin(phases + f32(wave * wave));
    }
    return 0.6 * sum;
}

fn plant_sway(plant: Plant) -> Sway {
    let sway = batches[plant.batch].sway;
    if sway == 0.0 {
        return Sway();
    }
    let half_height = batches[plant.batch].cylinder.z;
    let height = 2.0 * half_height * plant.scale;
    let place = plant.foot.xz + foliage.anchor;
    let seconds = foliage.seconds;
    let gust = sin(TURN * (dot(place, vec2f(13.0, 9.0)) - 45.0 * seconds)) * sin(TURN * (dot(place, vec2f(-3.0, 5.0)) - 16.0 * seconds));
    let swing = sin(TURN * select(140.0, 400.0, half_height < 1.5) * seconds + 40.0 * plant.random.x);
    // Tall things are stiff, and too slow for short waves.
    var wave = vec2f(0.0);
    if height < 3.0 {
        wave = wind_waves(place) * saturate(1.5 - 0.5 * height);
    }
    let strength = 1.0 + foliage.gusts * gust + 0.25 * swing + 0.7 * wave;
    let push = foliage.wind.xyxy * strength.xxyy + (foliage.wind.yx * vec2f(-0.15, 0.15)).xyxy * swing.xxyy;
    let lean = push * sway * 0.045 / (1.0 + 0.5 * height);
    return Sway(lean * inverseSqrt(1.0 + 2.0 * vec2f(dot(lean.xy, lean.xy), dot(lean.zw, lean.zw))).xxyy, wave.x);
}
