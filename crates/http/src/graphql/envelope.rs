//! The JSON round a GraphQL query.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::invalid::{Invalid, ensure};

/// Each takes up to a hundred times its size once it is parsed.
const MAX_VALUES: usize = 10_000;

pub(super) struct Envelope {
    pub query: String,
    pub variables: Map<String, Value>,
    pub operation_name: Option<String>,
}

impl Envelope {
    pub fn parse(json: &[u8]) -> Result<Self, Invalid> {
        const SHAPE: Invalid = Invalid("a GraphQL body is one object with only query, variables and operationName");
        let has_mark = matches!(json, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        ensure(!has_mark, "the GraphQL body starts with a byte order mark. Send plain UTF-8")?;
        let DistinctKeys(values) = serde_json::from_slice(json)
            .map_err(|error| if error.is_data() { Invalid("the GraphQL body repeats a key") } else { SHAPE })?;
        ensure(values <= MAX_VALUES, "the GraphQL body has over 10,000 JSON values")?;
        let Ok(Value::Object(mut object)) = serde_json::from_slice(json) else { return Err(SHAPE) };
        let mut take = |key| object.remove(key).unwrap_or_default();
        let envelope = Self {
            query: serde_json::from_value(take("query")).map_err(|_| SHAPE)?,
            variables: match take("variables") {
                Value::Object(variables) => variables,
                Value::Null => Map::new(),
                _ => return Err(SHAPE),
            },
            operation_name: serde_json::from_value(take("operationName")).map_err(|_| SHAPE)?,
        };
        ensure(object.is_empty(), SHAPE.0).map(|()| envelope)
    }
}

/// How many values there are, in JSON where no object has a key twice. Some parsers keep the first, and some the last.
struct DistinctKeys(usize);

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(1))
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),+) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        })+
    };
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(count)) = items.next_element()? {
            self.0 += count;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, Self(count))) = entries.next_entry::<String, Self>()? {
            self.0 += count;
            if !keys.insert(key) {
                return Err(Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}
