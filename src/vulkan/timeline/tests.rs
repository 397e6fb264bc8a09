//! Timelines from hand-made logs.
