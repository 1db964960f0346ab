//! The built-in world of the Rainshadow renderer, as ordinary world files.

/// The built-in world.
pub const WORLD: &str = include_str!("world.toml");

/// The layers of a terrain that lists none.
pub const DEFAULT_LAYERS: &str = include_str!("default-layers.toml");

macro_rules! weathers {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("weathers/", $name, ".toml")))),*]
    };
}

/// The name and the file of each built-in weather.
pub const WEATHERS: &[(&str, &str)] = weathers!(
    "clear" "cloudy" "high-cloud" "overcast" "mist" "fog" "windy" "drizzle" "light-rain" "heavy-rain"
    "thunderstorm" "sun-shower" "snow" "blizzard" "sandstorm"
);

macro_rules! biomes {
    ($($name:literal)*) => {
        &[$((concat!("builtin:", $name), include_str!(concat!("biomes/", $name, ".toml")))),*]
    };
}

/// The name and the file of each built-in biome.
pub const BIOMES: &[(&str, &str)] = biomes!(
    "plains" "swamp" "rainforest" "desert" "conifer-forest" "broadleaf-forest" "alpine" "snow" "yard"
);

macro_rules! landscapes {
    ($($name:literal)*) => {
        [$(concat!(include_str!(concat!("landscapes/", $name, ".toml")), include_str!("landscapes/common.toml"))),*]
    };
}

/// The temperate, the tropical and the arid landscape.
pub const LANDSCAPES: [&str; 3] = landscapes!("temperate" "tropical" "arid");
