//! Which tokens a column of a scalar type takes, and as what value.

use crate::abi::Value;
use crate::fault::{Fault, Result};
use crate::plan::{NANOS_PER_SECOND, Shape};
use crate::token::Token;
use crate::{decimal, timestamp};

const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND as i128;

/// Strings and bytes point into the token's input.
pub fn convert(token: Token, shape: &Shape) -> Result<Value> {
    let value = match (shape, token) {
        (_, Token::Nil) => Some(Value::NULL),
        (Shape::Boolean, Token::Boolean(truth)) => Some(Value::of_integer(truth.into())),
        (Shape::Integer { range, .. }, Token::Integer(integer)) => {
            i64::try_from(integer).ok().filter(|it| range.contains(it)).map(Value::of_integer)
        }
        (Shape::Float, Token::Integer(integer)) => Some(Value::of_real((integer as f32).into())),
        (Shape::Float, Token::Real(real)) => narrow(real).map(Value::of_real),
        (Shape::Double, Token::Integer(integer)) => Some(Value::of_real(integer as f64)),
        (Shape::Double, Token::Real(real)) => Some(Value::of_real(real)),
        (&Shape::Decimal { precision, scale }, _) => {
            unscaled(token, precision, scale).map(Value::of_decimal)
        }
        (Shape::Text, Token::Text(text)) => {
            std::str::from_utf8(text).ok().map(|_| Value::of_slice(text))
        }
        (Shape::Bytes, Token::Bytes(bytes) | Token::Text(bytes)) => Some(Value::of_slice(bytes)),
        (Shape::Time { step }, Token::Integer(nanos @ 0..NANOS_PER_DAY)) => {
            Some(Value::of_integer(nanos as i64 / step * step))
        }
        (Shape::Timestamp { step }, Token::Extension(timestamp::EXTENSION, data)) => {
            timestamp::read(data)
                .map(|(seconds, nanos)| Value::of_timestamp(seconds, nanos / step * step))
        }
        _ => None,
    };
    value.ok_or_else(|| mismatch(token, shape))
}

fn narrow(real: f64) -> Option<f64> {
    let narrowed = real as f32;
    (narrowed.is_finite() == real.is_finite()).then_some(narrowed.into())
}

fn unscaled(token: Token, precision: u32, scale: u32) -> Option<i128> {
    match token {
        Token::Text(text) => decimal::parse(std::str::from_utf8(text).ok()?, precision, scale),
        Token::Integer(integer) => decimal::of_integer(integer, precision, scale),
        Token::Real(real) => decimal::of_real(real, precision, scale),
        _ => None,
    }
}

#[cold]
fn mismatch(token: Token, shape: &Shape) -> Fault {
    let expected = match shape {
        Shape::Boolean => "true or false",
        Shape::Integer { name, .. } => &format!("an integer in the range of {name}"),
        Shape::Float => "a number in the range of FLOAT",
        Shape::Double => "a number",
        Shape::Decimal { precision, scale } => {
            &format!("a number that fits DECIMAL({precision}, {scale})")
        }
        Shape::Text => "a string in UTF-8",
        Shape::Bytes => "binary data",
        Shape::Time { .. } => "the nanoseconds of a day",
        Shape::Timestamp { .. } => "a valid timestamp extension",
        Shape::Array(_) => "an array",
        Shape::Map { .. } | Shape::Row(_) => "a map",
    };
    Fault::bad_record(format!("expected {expected}, but found {token}"))
        .hint("Declare the type that the data has, and convert it in the query.")
}
