//! The checker on made-up code, and then this workspace under the checker.

mod made_up;
mod workspace;
