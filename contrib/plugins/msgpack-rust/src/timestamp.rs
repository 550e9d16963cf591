//! The three layouts of MessagePack's timestamp extension.

use std::io::{self, Write};

use crate::plan::NANOS_PER_SECOND;

pub const EXTENSION: i8 = -1;

/// The seconds' share of the 8-byte layout.
const PACKED_BITS: u32 = 34;

/// Seconds since 1970, and nanoseconds.
pub fn read(data: &[u8]) -> Option<(i64, i64)> {
    let (seconds, nanos) = match data.len() {
        4 => (u32::from_be_bytes(data.try_into().ok()?).into(), 0),
        8 => {
            let packed = u64::from_be_bytes(data.try_into().ok()?);
            ((packed % (1 << PACKED_BITS)) as i64, (packed >> PACKED_BITS) as i64)
        }
        _ => {
            let (nanos, seconds) = data.split_first_chunk()?;
            (i64::from_be_bytes(seconds.try_into().ok()?), u32::from_be_bytes(*nanos).into())
        }
    };
    (nanos < NANOS_PER_SECOND).then_some((seconds, nanos))
}

/// In the shortest layout that holds it.
pub fn write(out: &mut impl Write, seconds: i64, nanos: i64) -> io::Result<()> {
    if let (Ok(seconds), 0) = (u32::try_from(seconds), nanos) {
        rmp::encode::write_ext_meta(out, 4, EXTENSION)?;
        out.write_all(&seconds.to_be_bytes())
    } else if seconds >> PACKED_BITS == 0 {
        rmp::encode::write_ext_meta(out, 8, EXTENSION)?;
        out.write_all(&((nanos as u64) << PACKED_BITS | seconds as u64).to_be_bytes())
    } else {
        rmp::encode::write_ext_meta(out, 12, EXTENSION)?;
        out.write_all(&(nanos as u32).to_be_bytes())?;
        out.write_all(&seconds.to_be_bytes())
    }
}
