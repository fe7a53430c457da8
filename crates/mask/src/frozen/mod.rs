//! What earlier releases took for secrets. Their stored results are unmasked by masking the sources again that way.

pub(crate) mod release_0_1;
#[cfg(test)]
mod release_0_2;
