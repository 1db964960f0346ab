//! Seeded runs of what the fuzzer is given.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rainshadow_net::web::fuzz;

use crate::forged;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_damage_to_a_pack_passes(entries: Vec<Vec<u8>>, place: usize, flip in 1..=255u8) {
        let names = Vec::from_iter((0..entries.len()).map(|index| format!("cells/{index}")));
        let mut pack = forged(&Vec::from_iter(names.iter().zip(&entries).map(|(name, bytes)| (&name[..], &bytes[..]))));
        prop_assert!(fuzz::pack(&pack));
        let place = place % pack.len();
        prop_assert!(!fuzz::pack(&pack[..place]));
        pack[place] ^= flip;
        // Another version is another pack, and so is an empty index at another place.
        prop_assert!(!fuzz::pack(&pack) || place == 8 || entries.is_empty());
    }

    #[test]
    fn an_index_is_sound_only_if_its_entries_lie_within_the_pack(
        extents in prop::collection::vec(prop::array::uniform2(prop_oneof![4 => Just(0), 2 => 0..200u64, 1 => u64::MAX - 9..]), 0..6),
        tail in prop::collection::vec(any::<u8>(), 0..3),
    ) {
        let entry = |(name, extent): (u8, &[u64; 2])| {
            [&[1, 0, 0, 0, name, 0, 0, 0, 0], extent.map(u64::to_le_bytes).as_flattened()].concat()
        };
        let index = Vec::from_iter((b'a'..).zip(&extents).flat_map(entry).chain(tail.clone()));
        // A checksum of 0 is that of no bytes.
        let is_sound = |[offset, length]: &[u64; 2]| *length == 0 && *offset <= 32 + index.len() as u64;
        prop_assert_eq!(fuzz::pack_index(&index), tail.is_empty() && extents.iter().all(is_sound));
    }

    #[test]
    fn a_range_is_taken_only_if_it_lies_within_its_file(first in 0..9u64, last in 0..9u64, length in 0..9u64, noise: Vec<u8>) {
        let text = format!("bytes {first}-{last}/{length}");
        prop_assert_eq!(fuzz::reply(text.as_bytes()), first <= last && last < length);
        prop_assert!(!fuzz::reply(&noise) && !fuzz::cache_file(&noise) && !fuzz::address(&noise));
    }

    #[test]
    fn any_key_can_be_signed(key in "[^?#./]{0,12}(/[^?#./]{0,12})?") {
        let address = format!("s3://worlds/{key}");
        prop_assert!(fuzz::address(address.as_bytes()));
    }
}

#[test]
fn entries_that_share_their_bytes_are_refused() {
    let pack = forged(&[("a", b"same"), ("b", b"same")]);
    let [index, second] = [40, pack.len() - 16];
    for (offset, is_sound) in [(36u64, true), (32, false)] {
        let mut pack = pack.clone();
        pack[second..][..8].copy_from_slice(&offset.to_le_bytes());
        let checksum = crc32fast::hash(&pack[index..]);
        pack[12..16].copy_from_slice(&checksum.to_le_bytes());
        assert_eq!(fuzz::pack(&pack), is_sound);
    }
}
