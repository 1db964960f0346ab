// The point of view of a depth-only pass.

@group(0) @binding(0) var<uniform> clip_from_relative: mat4x4f;
