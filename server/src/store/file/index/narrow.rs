//! Numbers in fewer bytes than their usual types, for the entries of which there are millions.

use super::Number;

/// A timestamp's milliseconds. Those of the year 9999 still fit in six bytes.
#[derive(Clone, Copy)]
pub(super) struct Millis([u8; 6]);

impl Millis {
    pub fn new(millis: i64) -> Self {
        let [low @ .., _, _] = millis.to_le_bytes();
        Self(low)
    }

    pub fn get(self) -> i64 {
        let mut bytes = [0; 8];
        bytes[..6].copy_from_slice(&self.0);
        i64::from_le_bytes(bytes)
    }
}

/// A number in a list of shared values. Three bytes count far more than such a list can search.
#[derive(Clone, Copy)]
pub(super) struct ProfileNumber([u8; 3]);

impl ProfileNumber {
    pub fn new(number: Number) -> Self {
        let [low @ .., _] = number.to_le_bytes();
        Self(low)
    }

    pub fn get(self) -> Number {
        let mut bytes = [0; 4];
        bytes[..3].copy_from_slice(&self.0);
        Number::from_le_bytes(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Timestamp;

    #[test]
    fn the_latest_timestamp_fits() {
        let latest = Timestamp::from_millis(i64::MAX).millis();
        assert_eq!(Millis::new(latest).get(), latest);
    }
}
