//! The transfer lab.
