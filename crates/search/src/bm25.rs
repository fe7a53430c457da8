//! The two halves of BM25, the usual formula for how well words match.

/// What some occurrences of a term are worth, from 0 towards 1. Each repeat adds less.
#[derive(Clone, Copy, Debug)]
pub struct Saturation {
    /// The number of occurrences that is worth a half, in a text of the usual length. BM25 calls it `k1`.
    pub half: f32,
    /// How far a longer text needs more of them, from 0 to 1. BM25 calls it `b`.
    pub length_effect: f32,
}

impl Saturation {
    /// `relative_length` is the text's length divided by the usual one.
    pub fn of(self, times: f32, relative_length: f32) -> f32 {
        times / (times + self.half * (1.0 - self.length_effect + self.length_effect * relative_length))
    }
}

/// What a term says about a text, if `holders` of `total` texts hold it. It is above zero.
pub fn rarity(holders: usize, total: usize) -> f32 {
    ((total as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}
