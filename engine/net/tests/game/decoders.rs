//! No bytes make a decoder panic. `fuzz/` runs the same functions under libFuzzer.

use rainshadow_core::math::Random;
use rainshadow_net::game::fuzz;

#[test]
fn noise_is_refused_or_read_and_never_panics() {
    let mut random = Random::new(1);
    for round in 0..8000 {
        // Sparse noise gets further, as its lengths are small.
        let sparse = |random: &mut Random| {
            (0..1 + round % 4).fold(0xFF, |bits, _| bits & random.bits() as u8)
        };
        let bytes = Vec::from_iter((0..random.bits() % 200).map(|_| sparse(&mut random)));
        [fuzz::from_client, fuzz::from_server, fuzz::save].iter().for_each(|decode| decode(&bytes));
    }
}
