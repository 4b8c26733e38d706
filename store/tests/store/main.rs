//! Homes, journals, blobs and private files, in temporary folders.

#![cfg(test)]

mod blobs;
mod damage;
mod homes;
mod journal;
mod private_files;
mod support;
mod tampering;
mod upgrade;
