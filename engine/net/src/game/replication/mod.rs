//! Replication, in two parallel passes a tick. The first finds what has changed, once for all. The second
//! writes each connection's datagrams, and shares nothing that is written.
//!
//! A thing that changes is a *mover* until it has been still for a while. Movers compete for each datagram by a
//! priority accumulator (Fiedler, "State Synchronization"). The rest are listed by cell, and a connection that
//! has read a cell's list to its end never looks at them again.

mod backlog;
mod cells;
mod connection;
mod history;
mod journal;
mod movers;
mod ranking;
mod table;
#[cfg(test)]
mod tests;
mod writing;

pub use connection::{Connection, DATAGRAM_OVERHEAD};
pub use journal::JournalEntry;
pub use table::{Table, Thing, TickView};
