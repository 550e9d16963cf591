//! MessagePack without a schema: one token at a time, with every length checked.

use std::fmt;

use rmp::Marker;
use rmp::decode as read;

use crate::fault::Fault;

/// A scalar, or the count of what follows.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Nil,
    Boolean(bool),
    Integer(i128),
    Real(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Extension(i8, &'a [u8]),
    Array(usize),
    Map(usize),
}

pub enum Damage {
    CutShort,
    ReservedByte,
}

impl Token<'_> {
    /// How many values follow that are part of this one.
    pub fn children(self) -> usize {
        match self {
            Self::Array(count) => count,
            Self::Map(count) => 2 * count,
            _ => 0,
        }
    }
}

/// Takes the token that `input` starts with. Its count is one that the rest has room for.
pub fn next<'a>(input: &mut &'a [u8]) -> Result<Token<'a>, Damage> {
    use Marker::*;
    let token = match Marker::from_u8(*input.first().ok_or(Damage::CutShort)?) {
        Reserved => return Err(Damage::ReservedByte),
        Null => whole(read::read_nil(input)).map(|()| Token::Nil)?,
        True | False => Token::Boolean(whole(read::read_bool(input))?),
        FixPos(_) | FixNeg(_) | U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 => {
            Token::Integer(whole(read::read_int(input))?)
        }
        F32 => Token::Real(whole(read::read_f32(input))?.into()),
        F64 => Token::Real(whole(read::read_f64(input))?),
        FixStr(_) | Str8 | Str16 | Str32 => {
            Token::Text(take(whole(read::read_str_len(input))?, input)?)
        }
        Bin8 | Bin16 | Bin32 => Token::Bytes(take(whole(read::read_bin_len(input))?, input)?),
        FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32 => {
            let header = whole(read::read_ext_meta(input))?;
            Token::Extension(header.typeid, take(header.size, input)?)
        }
        FixArray(_) | Array16 | Array32 => {
            Token::Array(whole(read::read_array_len(input))? as usize)
        }
        FixMap(_) | Map16 | Map32 => Token::Map(whole(read::read_map_len(input))? as usize),
    };
    if token.children() > input.len() {
        return Err(Damage::CutShort);
    }
    Ok(token)
}

/// With the marker known to fit, a read can only fail at the end of the input.
fn whole<T, E>(read: Result<T, E>) -> Result<T, Damage> {
    read.map_err(|_| Damage::CutShort)
}

fn take<'a>(size: u32, input: &mut &'a [u8]) -> Result<&'a [u8], Damage> {
    let (taken, rest) = input.split_at_checked(size as usize).ok_or(Damage::CutShort)?;
    *input = rest;
    Ok(taken)
}

/// The size of the value that `stream` starts with. It does not recurse, so any depth is safe.
pub fn measure(stream: &[u8]) -> Result<usize, Damage> {
    let mut rest = stream;
    let mut awaited: usize = 1;
    while awaited > 0 {
        awaited = (awaited - 1).saturating_add(next(&mut rest)?.children());
    }
    Ok(stream.len() - rest.len())
}

impl From<Damage> for Fault {
    fn from(damage: Damage) -> Self {
        Fault::bad_record(match damage {
            Damage::CutShort => "invalid MessagePack: the record ends inside a value",
            Damage::ReservedByte => "invalid MessagePack: no value starts with the byte 0xc1",
        })
        .hint("Check that the table's 'format' and 'framing' are those of its data.")
    }
}

/// For messages.
impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST_QUOTE: usize = 60;
        match *self {
            Self::Nil => write!(out, "nil"),
            Self::Boolean(truth) => write!(out, "{truth}"),
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Real(real) => write!(out, "{real:?}"),
            Self::Text(text) => {
                let (shown, rest) = text.split_at(text.len().min(LONGEST_QUOTE));
                let more = if rest.is_empty() { "" } else { "..." };
                write!(out, "{:?}{more}", String::from_utf8_lossy(shown))
            }
            Self::Bytes(_) => write!(out, "binary data"),
            Self::Extension(kind, _) => write!(out, "an extension of type {kind}"),
            Self::Array(_) => write!(out, "an array"),
            Self::Map(_) => write!(out, "a map"),
        }
    }
}
