//! Avro's primitive encodings. Reading borrows from the input and never allocates.

/// Why some bytes are not what the schema says.
pub(crate) type Flaw = &'static str;

const CUT_SHORT: Flaw = "it ends too early";
const OUT_OF_RANGE: Flaw = "a number is out of range";

pub(crate) trait Put {
    fn long(&mut self, number: impl Into<i64>);
    fn boolean(&mut self, value: bool);
    fn bytes(&mut self, bytes: impl AsRef<[u8]>);
    /// The union of null and long.
    fn optional_long(&mut self, number: Option<impl Into<i64>>);
    fn array<T>(&mut self, items: &[T], put_item: impl Fn(&mut Self, &T));
}

impl Put for Vec<u8> {
    #[inline]
    fn long(&mut self, number: impl Into<i64>) {
        let number = number.into();
        let mut zigzag = ((number << 1) ^ (number >> 63)) as u64;
        while zigzag >= 0x80 {
            self.push(zigzag as u8 | 0x80);
            zigzag >>= 7;
        }
        self.push(zigzag as u8);
    }

    #[inline]
    fn boolean(&mut self, value: bool) {
        self.push(value.into());
    }

    #[inline]
    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.long(bytes.as_ref().len() as i64);
        self.extend_from_slice(bytes.as_ref());
    }

    #[inline]
    fn optional_long(&mut self, number: Option<impl Into<i64>>) {
        self.long(number.is_some());
        if let Some(number) = number {
            self.long(number);
        }
    }

    #[inline]
    fn array<T>(&mut self, items: &[T], put_item: impl Fn(&mut Self, &T)) {
        if !items.is_empty() {
            self.long(items.len() as i64);
            items.iter().for_each(|item| put_item(self, item));
        }
        self.long(0);
    }
}

/// Reads a long from any source of bytes.
#[inline(always)]
pub(crate) fn read_long<E: From<Flaw>>(mut next_byte: impl FnMut() -> Result<u8, E>) -> Result<i64, E> {
    let mut zigzag = 0;
    for position in 0..10 {
        let byte = next_byte()?;
        zigzag |= u64::from(byte & 0x7f) << (7 * position);
        if byte < 0x80 {
            return Ok(unzigzag(zigzag));
        }
    }
    Err("a number is too long".into())
}

/// Kept out of line, so that the usual short numbers make little code.
#[inline(never)]
fn split_long(mut bytes: &[u8]) -> Result<(i64, &[u8]), Flaw> {
    Ok((read_long(|| bytes.split_off_first().copied().ok_or(CUT_SHORT))?, bytes))
}

#[inline(always)]
fn unzigzag(zigzag: u64) -> i64 {
    (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
}

/// The bytes not read yet.
pub(crate) struct Wire<'a>(pub &'a [u8]);

impl<'a> Wire<'a> {
    #[inline(always)]
    fn byte(&mut self) -> Result<u8, Flaw> {
        self.0.split_off_first().copied().ok_or(CUT_SHORT)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<i64>>(&mut self) -> Result<T, Flaw> {
        let (number, rest) = match *self.0 {
            [low @ ..0x80, ref rest @ ..] => (unzigzag(low.into()), rest),
            [low, high @ ..0x80, ref rest @ ..] => (unzigzag(u64::from(low & 0x7f) | u64::from(high) << 7), rest),
            _ => split_long(self.0)?,
        };
        self.0 = rest;
        T::try_from(number).map_err(|_| OUT_OF_RANGE)
    }

    /// As [`Wire::number`], for a field whose length cannot be guessed. It does not branch on the length.
    #[inline(always)]
    pub fn wide<T: TryFrom<i64>>(&mut self) -> Result<T, Flaw> {
        let word = self.0.first_chunk().map_or(u64::MAX, |&bytes| u64::from_le_bytes(bytes));
        let ends = !word & 0x8080_8080_8080_8080;
        if ends == 0 {
            return self.number();
        }
        self.0 = &self.0[ends.trailing_zeros() as usize / 8 + 1..];
        let mut bits = word & (ends ^ (ends - 1));
        bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
        bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
        bits = bits & 0x0fff_ffff | (bits >> 32) << 28;
        T::try_from(unzigzag(bits)).map_err(|_| OUT_OF_RANGE)
    }

    #[inline(always)]
    pub fn optional_number<T: TryFrom<i64>>(&mut self) -> Result<Option<T>, Flaw> {
        Ok(if self.choice(&[false, true])? { Some(self.number()?) } else { None })
    }

    #[inline(always)]
    pub fn boolean(&mut self) -> Result<bool, Flaw> {
        match self.byte()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err("a boolean is neither 0 nor 1"),
        }
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<&'a str, Flaw> {
        let length: usize = self.number()?;
        if length == 0 {
            return Ok("");
        }
        // On strings this short it is quicker than the standard library, by a quarter of the decoding.
        smoothutf8::from_utf8(self.0.split_off(..length).ok_or(CUT_SHORT)?).ok_or("a string is not UTF-8")
    }

    #[inline(always)]
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T, Flaw> {
        choices.get(self.number::<usize>()?).copied().ok_or("an enum or a union has no such choice")
    }

    /// The union of null and another type.
    #[inline(always)]
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Flaw>) -> Result<Option<T>, Flaw> {
        if self.choice(&[false, true])? { read(self).map(Some) } else { Ok(None) }
    }

    /// Replaces `items`. Nothing is reserved on the word of a count, so memory grows only with bytes really read.
    #[inline(always)]
    pub fn array<T>(&mut self, items: &mut Vec<T>, read: impl Fn(&mut Self) -> Result<T, Flaw>) -> Result<(), Flaw> {
        items.clear();
        loop {
            let count: i64 = self.number()?;
            if count == 0 {
                return Ok(());
            }
            if count < 0 {
                let _block_bytes: u64 = self.number()?;
            }
            for _ in 0..count.unsigned_abs() {
                items.push(read(self)?);
            }
        }
    }
}
