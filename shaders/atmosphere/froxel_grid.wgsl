// Where the froxels lie. Columns divide the picture evenly, and slices grow with distance.

const FROXEL_SLICES: f32 = #{FROXEL_SLICES}.0;
// In metres. Slices are about even up to the first, and end at the second.
const FROXEL_KNEE: f32 = 2.0;
const FROXEL_REACH: f32 = 16000.0;
const OCTAVES_PER_SLICE: f32 = log2(1.0 + FROXEL_REACH / FROXEL_KNEE) / FROXEL_SLICES;

// The metres from the camera at which a slice begins.
fn slice_to_metres(slice: f32) -> f32 {
    return FROXEL_KNEE * (exp2(slice * OCTAVES_PER_SLICE) - 1.0);
}

fn metres_to_slice(metres: f32) -> f32 {
    return log2(1.0 + metres / FROXEL_KNEE) / OCTAVES_PER_SLICE;
}
