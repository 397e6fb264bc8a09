//! Reading text, up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::FileError;

/// Reads at most `limit` bytes of UTF-8, or of UTF-16 that starts with a byte-order mark.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    let failed = |cause| FileError::Read { path: path.into(), cause };
    let too_large = || FileError::TooLarge { path: path.into(), limit };
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|error| failed(error.into()))?;
    // A pipe has no size to ask for.
    if file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > limit {
        return Err(too_large());
    }
    decode(&bytes).map_err(|line| FileError::NotText { path: path.into(), line })
}

/// The error is the number of the first bad line.
fn decode(bytes: &[u8]) -> Result<String, usize> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(valid.matches('\n').count() + 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_alike() {
        let text = "größe\r\n影\n";
        let marked = format!("\u{feff}{text}");
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(bytes));
        for bytes in
            [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(decode(&bytes).as_deref(), Ok(text));
        }
        assert_eq!(decode(b"a\nb\xff"), Err(2));
        assert_eq!(decode(b"\xff\xfea\0b"), Err(1));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "12345").unwrap();
        assert_eq!(read_text(file.path(), 5).unwrap(), "12345");
        assert!(matches!(read_text(file.path(), 4), Err(FileError::TooLarge { .. })));
    }
}
