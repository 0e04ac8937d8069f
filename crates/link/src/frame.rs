//! The link's frames: a kind, a stream's number and a size, then that many bytes for the two kinds that have any.

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Fault;

pub const HEADER: usize = 9;
pub const MAX_DATA: usize = 32 << 10;
pub const MAX_NAME: usize = 255;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Open = 1,
    Data,
    /// The client has no more to send, and still reads.
    End,
    /// Each end's last frame on a stream.
    Close,
    /// Its size is how many more bytes the stream may carry.
    Credit,
    Ping,
    Pong,
    /// The name of another laptop that holds the machine's socket. With none, this link holds it.
    Holder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub kind: Kind,
    pub stream: u32,
    pub size: usize,
}

impl Header {
    pub fn parse([kind, a, b, c, d, size @ ..]: [u8; HEADER]) -> Result<Self, Fault> {
        use Kind::{Close, Credit, Data, End, Holder, Open, Ping, Pong};

        let kinds = [Open, Data, End, Close, Credit, Ping, Pong, Holder];
        let kind =
            kinds.into_iter().find(|known| *known as u8 == kind).ok_or(Fault::Junk("an unknown kind of frame"))?;
        let size = u32::from_be_bytes(size) as usize;
        let sizes = match kind {
            Data => 1..=MAX_DATA,
            Credit => 1..=usize::MAX,
            Holder => 0..=MAX_NAME,
            _ => 0..=0,
        };
        let header = Self { kind, stream: u32::from_be_bytes([a, b, c, d]), size };
        sizes.contains(&size).then_some(header).ok_or(Fault::Junk("a frame of the wrong size"))
    }

    pub fn encode(self) -> [u8; HEADER] {
        let ([a, b, c, d], [e, f, g, h]) = (self.stream.to_be_bytes(), (self.size as u32).to_be_bytes());
        [self.kind as u8, a, b, c, d, e, f, g, h]
    }
}

/// Reads the next frame, and leaves its bytes in `contents`.
pub async fn read(input: &mut (impl AsyncRead + Unpin), contents: &mut Vec<u8>) -> Result<Header, Fault> {
    let mut header = [0; HEADER];
    input.read_exact(&mut header).await.map_err(|_| Fault::Closed)?;
    let header = Header::parse(header)?;
    contents.resize(if header.kind == Kind::Credit { 0 } else { header.size }, 0);
    input.read_exact(contents).await.map_err(|_| Fault::Closed)?;
    Ok(header)
}
