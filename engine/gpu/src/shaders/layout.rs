//! Rust structs that mirror WGSL ones.

use super::composer::{Composer, ShaderConstants};

/// Declares a `#[repr(C)]` struct, and a test that its size and field offsets are those that naga
/// gives its twin. Fields whose names start with `_` are padding.
///
/// The test composes the file with `SHADER_CONSTANTS` from the root of the calling crate.
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "the constants are the caller's")]
macro_rules! gpu_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident = $twin:literal in $file:literal {
        $($field_visibility:vis $field:ident: $kind:ty,)*
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($field_visibility $field: $kind,)*
        }

        #[cfg(test)]
        #[test]
        #[expect(non_snake_case)]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field)),)*];
            $crate::assert_layout(crate::SHADER_CONSTANTS, $file, $twin, size_of::<$name>(), &fields);
        }
    };
}

/// Panics unless the struct `twin` in `file` has this size and these fields at these offsets.
pub fn assert_layout(
    constants: ShaderConstants,
    file: &str,
    twin: &str,
    size: usize,
    fields: &[(&str, usize)],
) {
    let module = Composer::embedded(constants).compose_file(file, &[]).unwrap();
    let is_twin = |name: &String| name.split("X_naga_oil").next() == Some(twin);
    let found = module.types.iter().find(|(_, kind)| kind.name.as_ref().is_some_and(is_twin));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, kind)| &kind.inner) else {
        panic!("{file} uses no struct {twin}");
    };
    let theirs: Vec<_> = members
        .iter()
        .map(|member| (member.name.as_deref().unwrap(), member.offset as usize))
        .collect();
    let ours: Vec<_> = fields.iter().copied().filter(|(name, _)| !name.starts_with('_')).collect();
    assert_eq!((ours, size), (theirs, *span as usize));
}
