//! The random number generator of a walk.

/// A generator whose output for a seed is the same on every platform and in every version.
pub(super) type SeededRng = rand_chacha::ChaCha8Rng;
