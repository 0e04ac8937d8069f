//! The ways in which frameworks let a request be one thing and say that it is another.

use memchr::{memchr_iter, memchr2, memchr3};
use percent_encoding::percent_decode;

use crate::invalid::{Invalid, ensure};

const HEADERS: [&str; 16] = [
    "forwarded",
    "x-forwarded-host",
    "x-forwarded-method",
    "x-forwarded-prefix",
    "x-forwarded-server",
    "x-forwarded-uri",
    "x-host",
    "x-http-host-override",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-host",
    "x-original-method",
    "x-original-uri",
    "x-original-url",
    "x-rewrite-url",
];
const PADDING: [&str; 7] = [" ", "+", "[", "]", "%20", "%5b", "%5d"];
const IN_BODY: &str = "the body has a _method field, which overrides the method";
/// Room for the longest name of an override, with each byte escaped.
const NAME_BYTES: usize = 144;
/// Room for a part's `name=` and the name.
const OVERLAP_BYTES: usize = 2 * NAME_BYTES;

/// `name` is in lower case, with dashes.
pub(crate) fn is_override(name: &str) -> bool {
    HEADERS.contains(&name)
}

/// PHP reads a dot as `_`, and Rack drops brackets round a name.
pub(crate) fn is_override_parameter(name: &str) -> bool {
    let name = name.trim_start_matches([' ', '[', ']']).split(['[', ']', '\0']).next().unwrap_or_default();
    let name = name.to_ascii_lowercase().replace(['_', '.'], "-");
    ["-method", "-httpmethod", "$httpmethod"].contains(&name.as_str()) || is_override(&name) && name.contains("-method")
}

/// Looks for `_method` in a body as it streams past.
#[derive(Debug, Clone)]
pub struct OverrideWatch {
    state: State,
    /// The name being read, or in a multipart body the last bytes seen.
    kept: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Form { in_value: bool },
    Multipart,
    Json(Json),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Json {
    Between,
    InString,
    InEscape,
}

impl OverrideWatch {
    /// Rack reads a `POST` with no type as a form, and Laravel reads any type that names JSON.
    pub(crate) fn for_type(media_type: &str) -> Option<Self> {
        let state = match media_type {
            "" | "application/x-www-form-urlencoded" => State::Form { in_value: false },
            _ if media_type.starts_with("multipart/") => State::Multipart,
            _ if media_type.contains("/json") || media_type.contains("+json") => State::Json(Json::Between),
            _ => return None,
        };
        Some(Self { state, kept: Vec::new() })
    }

    /// Fails on the chunk that completes the field's name, so that its value is never sent.
    pub fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Invalid> {
        while !chunk.is_empty() {
            let (taken, name) = match self.state {
                State::Form { in_value } => self.read_form(chunk, in_value),
                State::Json(place) => self.read_json(chunk, place),
                State::Multipart => (chunk.len(), self.read_parts(chunk)),
            };
            ensure(!name.is_some_and(|name| is_override_parameter(&name)), IN_BODY)?;
            chunk = &chunk[taken..];
        }
        Ok(())
    }

    /// How many bytes were read, and the name that they complete.
    fn read_form(&mut self, chunk: &[u8], in_value: bool) -> (usize, Option<String>) {
        let end = memchr3(b'&', b';', b'=', chunk);
        if !in_value {
            // Servers skip any padding before a name, so it mustn't use up the room.
            for byte in &chunk[..end.unwrap_or(chunk.len())] {
                self.keep(&[*byte]);
                if PADDING.iter().any(|padding| self.kept.eq_ignore_ascii_case(padding.as_bytes())) {
                    self.kept.clear();
                }
            }
        }
        let Some(end) = end else { return (chunk.len(), None) };
        let name = form_urlencoded::parse(&self.kept).next().map(|(name, _)| name.into_owned());
        self.kept.clear();
        self.state = State::Form { in_value: chunk[end] == b'=' };
        (end + 1, name.filter(|_| chunk[end] == b'='))
    }

    fn read_json(&mut self, chunk: &[u8], place: Json) -> (usize, Option<String>) {
        let end = match place {
            Json::Between => memchr2(b'"', b':', chunk),
            Json::InString => memchr2(b'"', b'\\', chunk),
            Json::InEscape => Some(0),
        };
        let taken = end.map_or(chunk.len(), |end| end + 1);
        let mut key = None;
        let next = match (place, end.map(|end| chunk[end])) {
            (Json::Between, Some(b'"')) => {
                self.kept = vec![b'"'];
                Json::InString
            }
            (Json::Between, Some(_)) => {
                key = serde_json::from_slice(&std::mem::take(&mut self.kept)).ok();
                Json::Between
            }
            (Json::InString, Some(b'"')) => Json::Between,
            (Json::InString, Some(_)) => Json::InEscape,
            (Json::InEscape, _) => Json::InString,
            (place, None) => place,
        };
        if place != Json::Between {
            self.keep(&chunk[..taken]);
        }
        self.state = State::Json(next);
        (taken, key)
    }

    /// Parsers differ over where a part's head is, so any `name=` counts.
    fn read_parts(&mut self, chunk: &[u8]) -> Option<String> {
        self.kept.extend(&chunk[..chunk.len().min(OVERLAP_BYTES)]);
        let found = part_names(&self.kept).chain(part_names(chunk)).find(|name| is_override_parameter(name));
        if chunk.len() > OVERLAP_BYTES {
            self.kept = chunk[chunk.len() - OVERLAP_BYTES..].to_vec();
        }
        self.kept.drain(..self.kept.len().saturating_sub(OVERLAP_BYTES));
        found
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.kept.extend(&bytes[..bytes.len().min(NAME_BYTES - self.kept.len())]);
    }
}

/// Each complete `name=…` or `name*=utf-8''…`, with its quotes and escapes taken out.
fn part_names(bytes: &[u8]) -> impl Iterator<Item = String> {
    memchr_iter(b'=', bytes).filter_map(|at| {
        let key = bytes[at.saturating_sub(NAME_BYTES)..at].trim_ascii_end();
        key.strip_suffix(b"*").unwrap_or(key).last_chunk::<4>().filter(|word| word.eq_ignore_ascii_case(b"name"))?;
        let value = &bytes[at + 1..bytes.len().min(at + NAME_BYTES)];
        let value = percent_decode(&value[..memchr3(b';', b'\r', b'\n', value)?]).decode_utf8_lossy();
        let value = value.replace('\\', "");
        Some(
            value
                .rsplit("''")
                .next()?
                .trim()
                .trim_start_matches(['"', '\''])
                .split(['"', '\'', ' '])
                .next()?
                .to_owned(),
        )
    })
}
