//! One contract, kept by every provider of `FileSystem`.
