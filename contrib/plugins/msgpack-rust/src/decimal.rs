//! DECIMALs as text, since MessagePack has no number that holds them.

use std::fmt::Arguments;
use std::io::{self, Write};

/// A sign, a zero, a point and 38 digits.
const LONGEST_TEXT: usize = 41;

/// The unscaled value of a text such as `-12.5` or `1.25E+3`, rounded half away from zero. None if
/// it is no number, or does not fit.
pub fn parse(text: &str, precision: u32, scale: u32) -> Option<i128> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|byte| byte.is_ascii_digit()) {
        return None;
    }

    let kept = whole.len() as i64 + i64::from(exponent.parse::<i16>().ok()?) + i64::from(scale);
    let mut unscaled: i128 = 0;
    for _ in 0..kept {
        let digit = match digits.next() {
            Some(byte) => byte - b'0',
            None if unscaled == 0 => break,
            None => 0,
        };
        unscaled = unscaled.checked_mul(10)?.checked_add(digit.into())?;
    }
    let rounds_up = kept >= 0 && digits.next().is_some_and(|byte| byte >= b'5');
    let unscaled = unscaled.checked_add(rounds_up.into())?;
    let sign = if number.starts_with('-') { -1 } else { 1 };
    (unscaled < 10_i128.pow(precision)).then_some(sign * unscaled)
}

pub fn of_integer(integer: i128, precision: u32, scale: u32) -> Option<i128> {
    (integer.abs() < 10_i128.pow(precision - scale)).then(|| integer * 10_i128.pow(scale))
}

/// By its shortest digits, so that 0.1 is a tenth.
pub fn of_real(real: f64, precision: u32, scale: u32) -> Option<i128> {
    let mut room = [0; LONGEST_TEXT];
    let text = format(&mut room, format_args!("{real:e}")).ok()?;
    parse(std::str::from_utf8(text).ok()?, precision, scale)
}

/// With all the digits of its scale, and no exponent.
pub fn write(out: &mut impl Write, unscaled: i128, scale: u32) -> io::Result<()> {
    let sign = if unscaled < 0 { "-" } else { "" };
    let (magnitude, one, width) = (unscaled.unsigned_abs(), 10_u128.pow(scale), scale as usize);
    let mut room = [0; LONGEST_TEXT];
    let text = match scale {
        0 => format(&mut room, format_args!("{unscaled}")),
        _ => {
            format(&mut room, format_args!("{sign}{}.{:0width$}", magnitude / one, magnitude % one))
        }
    }?;
    rmp::encode::write_str_len(out, text.len() as u32)?;
    out.write_all(text)
}

/// In `room`, so as not to allocate.
fn format<'a>(room: &'a mut [u8; LONGEST_TEXT], number: Arguments) -> io::Result<&'a [u8]> {
    let mut rest = &mut room[..];
    rest.write_fmt(number)?;
    let size = LONGEST_TEXT - rest.len();
    Ok(&room[..size])
}
