//! Frames and channels, over pipes whose far end the tests hold.

#![cfg(test)]

mod blobs;
mod frames;
mod messages;
mod peers;
mod support;
mod waiting;
