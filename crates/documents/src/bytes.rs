//! Reads the little-endian structures of the old Office formats. Past the end, every read gives `None`.

#[derive(Clone, Copy, Default)]
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn u8(self, at: usize) -> Option<u8> {
        self.0.get(at).copied()
    }

    pub fn u16(self, at: usize) -> Option<u16> {
        Some(u16::from_le_bytes(*self.0.get(at..)?.first_chunk()?))
    }

    pub fn u32(self, at: usize) -> Option<u32> {
        Some(u32::from_le_bytes(*self.0.get(at..)?.first_chunk()?))
    }

    pub fn part(self, at: usize, length: usize) -> Option<Self> {
        self.0.get(at..)?.get(..length).map(Self)
    }

    /// Cuts `length` bytes off the front.
    pub fn take(&mut self, length: usize) -> Option<Self> {
        self.0.split_off(..length).map(Self)
    }

    /// Cuts off a 16-bit count, and then that many units of `size` bytes.
    pub fn take_counted(&mut self, size: usize) -> Option<Self> {
        let count = self.take(2)?.u16(0)?;
        self.take(usize::from(count) * size)
    }

    pub fn units(self) -> impl Iterator<Item = u16> + use<'a> {
        self.0.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit))
    }

    pub fn utf16(self) -> String {
        String::from_utf16_lossy(&self.units().collect::<Vec<_>>())
    }
}
