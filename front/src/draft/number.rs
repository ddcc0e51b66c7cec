//! Reads a number as people type it. Where it could be read two ways, it is refused rather than
//! guessed.

use serde_json::Number;

const NOT_A_NUMBER: &str = "Enter a number, such as 12 or 1.5.";

pub(crate) fn parse(typed: &str, is_integer: bool) -> Result<Number, String> {
    let text: String = typed.trim().chars().map(to_ascii).collect();
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(&text)),
    };
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = split(mantissa, is_integer)?;
    let digits = format!("{whole}{fraction}");
    let float = format!("{sign}0{whole}.{fraction}0e{exponent}").parse::<f64>();
    let float = match float {
        Ok(float) if is_digits(&digits) => float,
        _ => return Err(NOT_A_NUMBER.into()),
    };

    let is_whole = exponent == "0" && fraction.trim_matches('0').is_empty();
    if is_whole && let Ok(integer) = format!("{sign}{whole}").parse::<i64>() {
        return Ok(integer.into());
    }
    let kept = format!("{:e}", float.abs());
    let kept_digits = kept.split('e').next().unwrap_or_default().replace('.', "");
    let is_exact = kept_digits.trim_matches('0') == digits.trim_matches('0');
    match Number::from_f64(float) {
        Some(number) if is_exact => Ok(number),
        _ => Err("This number has too many digits to be sent exactly.".into()),
    }
}

/// Input methods and word processors have their own digits, signs and spaces.
fn to_ascii(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(character as u32 - 0xfee0).unwrap_or(character),
        '\u{2212}' => '-',
        '\u{2019}' => '\'',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}

/// The digits before and after the decimal mark.
fn split(mantissa: &str, is_integer: bool) -> Result<(String, &str), String> {
    let mark = mantissa
        .chars()
        .rfind(|c| matches!(c, '.' | ','))
        .filter(|mark| mantissa.matches(*mark).count() == 1);
    let (whole, fraction) = mark
        .and_then(|mark| mantissa.split_once(mark))
        .unwrap_or((mantissa, ""));
    // A point is the decimal mark, except that nobody writes a whole number as 1.000 to mean 1.
    if (mark == Some(',') || is_integer) && is_thousands(&[whole, fraction]) {
        let without = format!("{whole}{fraction}");
        let ways = if is_integer {
            without
        } else {
            format!("{without} or {whole}.{fraction}")
        };
        return Err(format!("{mantissa} can be read two ways. Write {ways}."));
    }
    match whole.chars().find(|c| matches!(c, '.' | ',' | ' ' | '\'')) {
        None => Ok((whole.into(), fraction)),
        Some(separator) => {
            let groups: Vec<&str> = whole.split(separator).collect();
            if is_thousands(&groups) {
                Ok((groups.concat(), fraction))
            } else {
                Err(NOT_A_NUMBER.into())
            }
        }
    }
}

fn is_thousands(groups: &[&str]) -> bool {
    let [first, rest @ ..] = groups else {
        return false;
    };
    let has_valid_start = first.len() <= 3 && is_digits(first) && !first.starts_with('0');
    has_valid_start
        && rest
            .iter()
            .all(|group| group.len() == 3 && is_digits(group))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::{NOT_A_NUMBER, parse};

    fn read(typed: &str, is_integer: bool) -> String {
        parse(typed, is_integer).map_or_else(|error| error, |number| number.to_string())
    }

    #[test]
    fn numbers_with_one_reading_are_understood() {
        let cases = [
            (" 1.5 ", "1.5"),
            ("1,5", "1.5"),
            ("0,125", "0.125"),
            ("1234,567", "1234.567"),
            ("1.234", "1.234"),
            (".5", "0.5"),
            ("+3.", "3"),
            ("3.0", "3"),
            ("007", "7"),
            ("-0", "0"),
            ("−１２．５", "-12.5"),
            ("1,000,000", "1000000"),
            ("1.000.000", "1000000"),
            ("1,000.5", "1000.5"),
            ("1.000,5", "1000.5"),
            ("1\u{202f}000,25", "1000.25"),
            ("1’000", "1000"),
            ("2.5e-3", "0.0025"),
            ("9007199254740993", "9007199254740993"),
        ];
        for (typed, number) in cases {
            assert_eq!(read(typed, false), number, "{typed}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_the_reason() {
        assert_eq!(
            read("1,000", false),
            "1,000 can be read two ways. Write 1000 or 1.000."
        );
        assert_eq!(
            read("2.000", true),
            "2.000 can be read two ways. Write 2000."
        );
        for typed in [
            "0.12345678901234567890",
            "123456789012345678901",
            "1e999",
            "1e-999",
        ] {
            assert_eq!(
                read(typed, false),
                "This number has too many digits to be sent exactly.",
                "{typed}"
            );
        }
        for typed in [
            "many", "-", ".", "1 2", "1,2,3", "1.5.2", "--1", "1e", "e3", "inf", "0x10", "5%",
            "1,00.5",
        ] {
            assert_eq!(read(typed, false), NOT_A_NUMBER, "{typed}");
        }
    }
}
