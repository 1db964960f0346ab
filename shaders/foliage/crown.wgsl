// Shades a plant as one mass, by bent normals and ambient occlusion (Landis 2002). They come from
// the openness at its vertices: over all directions d, the means of T·d and of T, where T is the share
// of light that gets through the leaves.

#import rainshadow::gbuffer::surface::{FLAG_OCCLUDED, Surface, baked_visibility, with_baked_visibility}

// What the leaves pass on to each other, however deep. Wood keeps more, as the probes shade it too.
const LEAST_VISIBILITY: vec2f = vec2f(0.15, 0.55);

// `bending` is the most that a normal gives way to the crown's: 0 for wood.
fn in_crown(surface: Surface, openness: vec4f, bending: f32) -> Surface {
    // It is a half at the face of a dense crown, and 0 on a lone leaf and in the heart.
    let outwards = openness.xyz / max(openness.w, 0.05);
    let share = bending * saturate(5.0 * length(outwards));
    var bent = surface;
    bent.normal = normalize(mix(surface.normal, normalize(outwards + vec3f(0.0, 0.1, 0.0)), share) + vec3f(0.0, 1e-4, 0.0));
    let visibility = mix(select(LEAST_VISIBILITY.y, LEAST_VISIBILITY.x, bending > 0.0), 1.0, saturate(openness.w + 2.0 * dot(openness.xyz, bent.normal)));
    return with_baked_visibility(bent, min(visibility, baked_visibility(surface.relief, surface.flags >= FLAG_OCCLUDED)));
}

// Normals that were made to point out of the crown need less.
fn leaf_bending(has_crown_normals: bool) -> f32 {
    return select(0.7, 0.45, has_crown_normals);
}
