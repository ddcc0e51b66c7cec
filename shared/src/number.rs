//! JSON numbers, read as JavaScript reads them: `2`, `2.0` and `2e0` are one number.

use serde_json::Number;

/// Above this, a float no longer names one integer.
const MAX_EXACT_FLOAT: f64 = 9_007_199_254_740_992.0;

/// The number in its plainest spelling, so that `3.0` is stored and sent as `3`.
pub(crate) fn plain(number: &Number) -> Number {
    let float = float(number);
    if number.is_f64() && float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT {
        Number::from(float as i64)
    } else {
        number.clone()
    }
}

pub(crate) fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or(f64::NAN)
}

/// Compares integers exactly, since floats cannot tell large ones apart.
pub(crate) fn is_below(left: &Number, right: &Number) -> bool {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left < right,
        _ => float(left) < float(right),
    }
}
