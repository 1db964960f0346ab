//! Mesh levels that are made once: for later runs, and for all machines that share built results.

use std::convert::Infallible;

use rainshadow_core::built::BuildKey;
use rainshadow_core::codec::{Parsed, Reader, Writer};

/// A smaller mesh is simplified sooner than its levels are fetched.
const LEAST_SHARED_TRIANGLES: usize = 2000;

/// For each level: its error, and the indices of each mesh.
pub type IndexLevels = Vec<(f32, Vec<Vec<u32>>)>;

/// What `simplify` makes, here or on another machine. `meshes` are the counts of vertices and of
/// indices, and `key` is of all that it reads, its own code included.
pub fn shared_levels(
    meshes: &[[usize; 2]],
    key: impl FnOnce() -> BuildKey,
    simplify: impl Fn() -> IndexLevels,
) -> IndexLevels {
    let triangles = meshes.iter().map(|[_, indices]| indices / 3).sum::<usize>();
    if triangles < LEAST_SHARED_TRIANGLES {
        return simplify();
    }
    let read = |bytes: &[u8]| -> Parsed<IndexLevels> {
        Reader(bytes).each(|from| {
            let error = Some(from.get::<f32>()?).filter(|error| error.is_finite());
            let indices = meshes.iter().map(|[vertices, _]| from.indices(*vertices));
            Ok((error.ok_or("its error is not a number")?, indices.collect::<Parsed<_>>()?))
        })
    };
    let write = || {
        let mut to = Writer::default();
        to.each(simplify(), |to, (error, meshes)| {
            to.put(error);
            meshes.iter().for_each(|indices| to.list(indices));
        });
        Ok::<_, Infallible>(to.0)
    };
    let Ok(bytes) = key().cached_if(|bytes| read(bytes).is_ok(), write);
    read(&bytes).unwrap_or_else(|_| simplify())
}
