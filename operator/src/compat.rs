//! Released names that plainer ones have replaced.

pub use successor_authority::institution::{
    HistoryEntry as Happening, InheritedItem as Legacy, InheritedRelease as Heirloom,
};
