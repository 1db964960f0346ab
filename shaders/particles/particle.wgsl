// One particle at the moment that is drawn, as the simulation hands it to the sprites.

const FIRE: u32 = 0u;
const SPARKS: u32 = 1u;
const SMOKE: u32 = 2u;
const DUST: u32 = 3u;

struct Particle {
    // Relative to the camera.
    position: vec3f,
    // Its width in metres, or 0 if it is dead.
    size: f32,
    // The metres over which it is drawn out.
    stretch: vec3f,
    // From 0 at birth to 1 at death.
    life: f32,
    // Linear. It is negative for the colour of its heat.
    colour: vec3f,
    opacity: f32,
    // Where it lies in its plume, from 0 at the core to a length of 1 at the edge.
    outward: vec3f,
    kind: u32,
    // From 0 to 1, for its looks.
    random: vec3f,
    // How many particles it stands for.
    weight: f32,
}
