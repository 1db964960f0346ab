//! The game server and its clients. Most run on a simulated network, so that every run is the same.

mod collapse;
mod connections;
mod decoders;
mod hosting;
mod players;
mod saving;
mod stage;
mod things;
mod weather;
