//! Solving constraints four at a time. A greedy graph colouring sorts them into sets that share no
//! free particle, so four of one colour can fill the lanes of a SIMD vector.

use glam::{Mat4, Vec3A, Vec4};

/// `moved` lists the particles that a constraint moves. Spare lanes repeat the first, which does no
/// harm, as a batch reads all of its particles before it writes any.
pub fn in_fours<T: Copy>(
    constraints: impl Iterator<Item = T>,
    moved: impl Fn(&T) -> Vec<usize>,
) -> Vec<[T; 4]> {
    let (mut colours, mut used) = (Vec::<Vec<T>>::new(), Vec::<Vec<usize>>::new());
    for constraint in constraints {
        let moved = moved(&constraint);
        let Some(last) = moved.iter().max() else { continue };
        used.resize(used.len().max(last + 1), Vec::new());
        let is_open = |colour: &usize| moved.iter().all(|at| !used[*at].contains(colour));
        let colour = (0..colours.len()).find(is_open).unwrap_or(colours.len());
        colours.resize(colours.len().max(colour + 1), Vec::new());
        colours[colour].push(constraint);
        moved.iter().for_each(|at| used[*at].push(colour));
    }
    let batches = colours.iter().flat_map(|colour| colour.chunks(4));
    batches.map(|some| each_lane(|lane| *some.get(lane).unwrap_or(&some[0]))).collect()
}

/// Unrolled, so that the lanes stay in registers.
#[inline(always)]
pub fn each_lane<T>(mut work: impl FnMut(usize) -> T) -> [T; 4] {
    [work(0), work(1), work(2), work(3)]
}

/// Never quite zero, so that they can be divided by.
#[inline(always)]
pub fn squared_lengths(vectors: [Vec3A; 4]) -> Vec4 {
    let [a, b, c, d] = each_lane(|lane| bytemuck::cast(vectors[lane] * vectors[lane]));
    let squares = Mat4::from_cols(a, b, c, d).transpose();
    (squares.x_axis + squares.y_axis) + (squares.z_axis + 1e-24)
}
