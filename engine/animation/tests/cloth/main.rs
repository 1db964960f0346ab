//! Garments, from their recipes to how they hang, blow and are drawn.

mod bodies;
mod detail;
mod hanging;
mod rack;
mod recipes;
mod usd;
mod weather;
