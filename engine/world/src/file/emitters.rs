//! The `[[emitters]]`, which are read through the [registry](crate::registry).

use crate::registry::Registry;

pub(super) fn register(registry: Registry) -> Registry {
    registry
}
