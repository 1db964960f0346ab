//! The pass for each connection allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rainshadow_sim::Simulation;
use rainshadow_world::OpenOptions;

use super::{Connection, Table, TickView};
use crate::game::client::decoder::{Decoder, Received};
use crate::game::player::PlayerId;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[expect(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: each call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn once_the_table_has_grown_writing_datagrams_allocates_nothing() {
    let mover = |x| {
        format!(
            "{{ model = 'builtin:fence', route = {{ points = [[{x}, 0], [{x}, 3]], speed = 2 }} }}"
        )
    };
    let text = format!(
        "format = 1\nterrain.layers = [{{}}]\nobjects = [{}]",
        Vec::from_iter((0..500).map(mover)).join(",")
    );
    let mut world =
        OpenOptions::new().register(rainshadow_sim::registry()).parse(&text, "").unwrap();
    let mut simulation = Simulation::new(&mut world).unwrap();
    let (mut table, mut decoder) = (Table::new(&world, simulation.physics_mut()), Decoder::new(0));
    let (mut connection, mut received) =
        (Connection::new(PlayerId(1), &table, 0, 256.0), Received::default());
    for tick in 1..400 {
        simulation.tick(&mut world, &[]).unwrap();
        table.gather(&world, simulation.physics_mut(), tick, false);
        let before = ALLOCATIONS.get();
        connection.update(TickView { table: &table, tick });
        assert!(tick < 5 || ALLOCATIONS.get() == before, "in tick {tick}");
        for datagram in connection.datagrams().filter(|_| tick % 7 > 0) {
            decoder.read(datagram, &mut received).unwrap();
        }
        assert!(connection.acknowledge(decoder.acknowledgement, tick));
    }
    assert!(received.records.len() > 5000 && decoder.things.iter().flatten().count() == 500);
}
