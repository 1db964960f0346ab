// The feedback pass: gathers every pixel's page request into a small hash set, which the CPU reads
// back. No pixel is skipped, so a page that shows only as a sliver is still asked for.

#import rainshadow::virtual_texture::request::REQUEST_SHARP

const BUCKETS: u32 = #{FEEDBACK_BUCKETS}u;
const TILE: u32 = #{FEEDBACK_TILE}u;
const MAX_PROBES: u32 = 32u;

struct Bucket {
    request: atomic<u32>,
    pixels: atomic<u32>,
}

@group(0) @binding(0) var requests: texture_2d<u32>;
// One bucket past the hashed ones counts the sharp pixels.
@group(0) @binding(1) var<storage, read_write> buckets: array<Bucket>;

fn count(request: u32, pixels: u32) {
    var index = (request * 0x9E3779B1u) >> 16u;
    for (var probe = 0u; probe < MAX_PROBES; probe++) {
        let claim = atomicCompareExchangeWeak(&buckets[index % BUCKETS].request, 0u, request);
        if claim.exchanged || claim.old_value == request {
            atomicAdd(&buckets[index % BUCKETS].pixels, pixels);
            return;
        }
        // A weak exchange may fail on an empty bucket, which is then worth another try.
        index += u32(claim.old_value != 0u);
    }
}

// Neighbours mostly ask for the same page, so a thread walks a tile and reports only the runs.
@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) tile: vec3u) {
    let size = textureDimensions(requests);
    var run = 0u;
    var run_pixels = 0u;
    var sharp_pixels = 0u;
    for (var step = 0u; step <= TILE * TILE; step++) {
        let row = step / TILE;
        let pixel = tile.xy * TILE + vec2u((step % TILE) ^ ((row & 1u) * (TILE - 1u)), row);
        var request = 0u;
        if row < TILE && all(pixel < size) {
            request = textureLoad(requests, pixel, 0).x;
        }
        sharp_pixels += u32((request & REQUEST_SHARP) != 0u);
        request &= ~REQUEST_SHARP;
        if request != run {
            if run != 0u {
                count(run, run_pixels);
            }
            run = request;
            run_pixels = 0u;
        }
        run_pixels++;
    }
    if sharp_pixels > 0u {
        atomicAdd(&buckets[BUCKETS].pixels, sharp_pixels);
    }
}
