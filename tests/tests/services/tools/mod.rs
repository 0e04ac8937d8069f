//! A day's work with the real tools. They are slow to start, so `make quick` leaves these out.

mod aws;
mod events;
mod gh;
mod packages;
mod presets;
