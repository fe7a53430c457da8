//! A line without its digits. This sees every byte of a log, so it works on eight at a time.

use super::chain;

/// The pieces of one line that lie between its runs of digits.
#[derive(Default)]
pub(super) struct Outline {
    /// The line, and enough zeros after it that a whole block can be read anywhere.
    padded: Vec<u8>,
    /// The start and the end of each piece, in turn.
    edges: Vec<u16>,
}

impl Outline {
    /// Finds the pieces of `line`, which has under 65,536 bytes, and gives their hash.
    pub fn trace(&mut self, line: &str) -> u64 {
        self.padded.clear();
        self.padded.extend_from_slice(line.as_bytes());
        self.padded.extend_from_slice(&[0; 64]);
        self.edges.clear();
        self.edges.push(0);
        let mut was_digit = 0;
        for (number, block) in self.padded.as_chunks::<64>().0.iter().enumerate() {
            let digits = digits_in(block);
            let mut edges = digits ^ (digits << 1 | was_digit);
            was_digit = digits >> 63;
            while edges != 0 {
                self.edges.push((number * 64) as u16 + edges.trailing_zeros() as u16);
                edges &= edges - 1;
            }
        }
        self.edges.push(line.len() as u16);

        let word_at = |at: usize| self.padded[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let mut hash = 0;
        for &[start, end] in self.edges.as_chunks().0 {
            let (mut at, end) = (usize::from(start), usize::from(end));
            while at + 8 <= end {
                hash = chain(hash, word_at(at));
                at += 8;
            }
            // The last bytes, and a set bit that says where they end.
            let stop = 1 << (8 * (end - at));
            hash = chain(hash, word_at(at) & (stop - 1) | stop);
        }
        hash
    }

    /// A position of the line as a piece and an offset in it, which hold for any line with this outline.
    pub fn to_outline(&self, position: usize) -> usize {
        let pieces: &[[u16; 2]] = self.edges.as_chunks().0;
        let piece = pieces.partition_point(|&[_, end]| usize::from(end) < position);
        piece << 16 | position.saturating_sub(pieces[piece][0].into())
    }

    pub fn to_line(&self, position: usize) -> usize {
        usize::from(self.edges[2 * (position >> 16)]) + (position & 0xFFFF)
    }
}

/// A bit for each byte, which is set if that is a digit.
fn digits_in(block: &[u8; 64]) -> u64 {
    let flags = block.map(|byte| u8::from(byte.is_ascii_digit()));
    let mut digits = 0;
    for (number, flags) in flags.as_chunks().0.iter().enumerate() {
        // The product gathers the low bit of each byte in its top byte.
        let bits = u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        digits |= bits << (8 * number);
    }
    digits
}
