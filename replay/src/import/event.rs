//! One good row as it waits on disk to be sorted. It lasts no longer than the process, so its encoding has no version.

use std::borrow::Cow;

use anyhow::Result;
use bincode::{BorrowDecode, Encode, config};

#[derive(Encode, BorrowDecode)]
pub(super) enum Event<'a> {
    Row(Row<'a>),
    /// A record of an export, in JSON.
    Beacon(&'a str),
}

#[derive(Encode, BorrowDecode)]
pub(super) struct Row<'a> {
    pub url: Cow<'a, str>,
    pub page_name: Cow<'a, str>,
    pub variant: Cow<'a, str>,
    /// The position in `Source::ALL`.
    pub source: u8,
    pub viewport: [u32; 2],
    pub page_height: u32,
    pub action: Action<'a>,
}

#[derive(Encode, BorrowDecode)]
pub(super) enum Action<'a> {
    View,
    Scroll { depth: u32 },
    Click(Point<'a>),
    Move(Point<'a>),
    Dead(Point<'a>),
}

#[derive(Encode, BorrowDecode)]
pub(super) struct Point<'a> {
    pub x: i32,
    pub y: i32,
    pub element: Cow<'a, str>,
    pub fixed: bool,
}

impl<'a> Event<'a> {
    pub(super) fn write_to(&self, bytes: &mut Vec<u8>) -> Result<()> {
        Ok(bincode::encode_into_std_write(self, bytes, config::standard()).map(drop)?)
    }

    pub(super) fn read(bytes: &'a [u8]) -> Result<Event<'a>> {
        Ok(bincode::borrow_decode_from_slice(bytes, config::standard().with_limit::<{ 8 << 20 }>())?.0)
    }
}
