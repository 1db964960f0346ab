// Debug views of a virtual texture's mips and physical cache.

fn mip_hue(mip: f32) -> vec3f {
    return 0.55 + 0.45 * cos(mip * 1.1 - vec3f(0.0, 2.1, 4.2));
}

// Lays `count` tiles of one shape side by side, as large as they fit the picture. Returns the place
// within a tile and the tile's number, which is negative beyond them.
fn tile_at(pixel: vec2f, picture: vec2f, shape: vec2f, count: f32) -> vec3f {
    let columns = ceil(sqrt(count * picture.x * shape.y / (picture.y * shape.x)));
    let shrink = vec2f(columns, ceil(count / columns)) * shape / picture;
    let place = pixel * max(shrink.x, shrink.y) / shape;
    let tile = floor(place.y) * columns + floor(place.x);
    return vec3f(fract(place), select(-1.0, tile, place.x < columns && tile < count));
}

fn cache_colour(plane: texture_2d_array<f32>, pixel: vec2f, picture: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(plane));
    let tile = tile_at(pixel, picture, size, f32(textureNumLayers(plane)));
    return textureLoad(plane, vec2u(tile.xy * size), u32(max(tile.z, 0.0)), 0).rgb * f32(tile.z >= 0.0);
}
