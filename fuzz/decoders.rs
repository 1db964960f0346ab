//! An input's first byte picks a decoder, which gets the rest. Built without cargo-fuzz, it replays the files that
//! it is given.

#![cfg_attr(fuzzing, no_main)]

use rainshadow_net::{game, share, web};

const DECODERS: &[fn(&[u8])] = &[
    game::fuzz::from_client,
    game::fuzz::from_server,
    game::fuzz::save,
    share::fuzz::listing,
    share::fuzz::path,
    share::fuzz::header,
    share::fuzz::address,
    share::fuzz::built_record,
    |bytes| _ = web::fuzz::pack(bytes),
    |bytes| _ = web::fuzz::pack_index(bytes),
    |bytes| _ = web::fuzz::cache_file(bytes),
    |bytes| _ = web::fuzz::address(bytes),
    |bytes| _ = web::fuzz::reply(bytes),
];

fn decode(input: &[u8]) {
    if let Some((choice, bytes)) = input.split_first() {
        DECODERS[usize::from(*choice) % DECODERS.len()](bytes);
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| decode(input));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|input| decode(&input)))
}
