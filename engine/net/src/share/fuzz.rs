//! Every decoder of bytes from the network, for fuzzers. Each panics if what it accepts is unsafe.

use std::path::{Component, Path};

use rainshadow_core::built::{BuildKey, record};
use rainshadow_core::codec::decompress;

use super::client::ShareAddress;
use super::listing::FileListing;
use super::name::SharedName;
use super::protocol::{ShareResource, is_loopback_host, range_in, token_in};
use super::version::FileVersion;

fn assert_stays_inside(name: &SharedName) {
    let path = name.below(Path::new("root"));
    assert!(path.starts_with("root") && path.components().count() > 1);
    assert!(path.components().all(|part| matches!(part, Component::Normal(_))));
    assert!(!name.as_str().contains(['\\', ':', '\0']));
    assert_eq!(SharedName::from_url(&name.to_url()).as_ref(), Ok(name));
}

/// The list of files that a server sends.
pub fn listing(bytes: &[u8]) {
    if let Ok(listing) = FileListing::decode(bytes) {
        listing.files.keys().for_each(assert_stays_inside);
        assert_eq!(FileListing::decode(&listing.encode()), Ok(listing));
    }
}

/// The path of a request.
pub fn path(bytes: &[u8]) {
    if let Ok(resource) = ShareResource::parse(&String::from_utf8_lossy(bytes)) {
        if let ShareResource::File(name) = &resource {
            assert_stays_inside(name);
        }
        assert_eq!(ShareResource::parse(&resource.path()), Ok(resource));
    }
}

/// The value of any header that is read.
pub fn header(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for size in [0, 1, 1000, u64::MAX] {
        assert!(range_in(&text, size).is_none_or(|at| at.start <= at.end && at.end <= size));
    }
    if let Some(version) = FileVersion::from_tag(&text) {
        assert_eq!(FileVersion::from_tag(&version.to_tag()), Some(version));
    }
    _ = (token_in(&text), is_loopback_host(&text));
}

/// An address that someone has handed over.
pub fn address(bytes: &[u8]) {
    if let Ok(address) = ShareAddress::parse(&String::from_utf8_lossy(bytes)) {
        address.name.iter().for_each(assert_stays_inside);
        assert_eq!(Path::new(&address.folder_name()).components().count(), 1);
    }
}

/// A built result, under the key that it claims.
pub fn built_record(bytes: &[u8]) {
    let key = bytes.get(12..28).and_then(|key| key.try_into().ok()).unwrap_or_default();
    let body = record::check(BuildKey::from_bytes(key), bytes);
    // No fuzzer finds a checksum, so what follows it is tried either way.
    _ = decompress(body.unwrap_or(bytes.get(44..).unwrap_or_default()), 1 << 20);
}
