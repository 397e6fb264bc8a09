//! Views of a capture.
#![forbid(unsafe_code)]
