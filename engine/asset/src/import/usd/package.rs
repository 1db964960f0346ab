//! A USDZ package: a zip archive whose files are not compressed, and whose first is the layer.

use rainshadow_core::codec::Reader;

use super::Result;

pub fn files(bytes: &[u8]) -> Result<Vec<(String, &[u8])>> {
    let (mut from, mut files) = (Reader(bytes), Vec::new());
    while from.get::<[u8; 4]>()? == *b"PK\x03\x04" {
        let [_version, flags, method, _time, _date] = from.get::<[u16; 5]>()?;
        let [_checksum, size, _plain_size] = from.get::<[u32; 3]>()?;
        let [name, extra] = from.get::<[u16; 2]>()?;
        let name = String::from_utf8_lossy(from.take(name.into())?).into_owned();
        // The flags are for encryption, and for sizes that come after the data.
        if method != 0 || flags & 0b1001 != 0 {
            return Err(format!(
                "{name} is compressed, which USDZ forbids; unpack it, and open that"
            ));
        }
        from.take(extra.into())?;
        files.push((name, from.take(size as usize)?));
    }
    if files.is_empty() { Err("the package is empty".into()) } else { Ok(files) }
}
