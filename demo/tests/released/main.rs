//! Programs written against a release keep working. Each module uses all of one release's API with
//! its exact types, so the compiler is what checks it.

use std::marker::PhantomData;

use rainshadow::{Flags, VirtualTexture, wgpu};

#[rustfmt::skip]
#[expect(unused, clippy::all, reason = "it is generated, and compiled but never called")]
mod v0_1_0;

/// Unlike a reference, it never coerces to another type.
type Exactly<T> = PhantomData<fn(T) -> T>;

fn exactly<T>(_: &T) -> Exactly<T> {
    PhantomData
}

trait Is<T> {}

impl<T> Is<T> for T {}

#[test]
fn constants_that_hosts_store_or_build_on_keep_their_values() {
    use Flags as F;
    let flags = [F::NONE, F::MOVING, F::TERRAIN, F::DRY, F::FOLIAGE, F::HOST_A, F::HOST_B];
    assert_eq!(flags.map(Flags::bits), [0, 4, 8, 16, 32, 64, 128]);
    assert_eq!(VirtualTexture::PAGE_SIDE, 256);
    assert_eq!(VirtualTexture::FEEDBACK_FORMAT, wgpu::TextureFormat::R32Uint);
}
