//! A value as it stands in a file.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::capture::{Quality, Reason, Value};

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spread: Option<f64>,
    quality: Grade,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Grade {
    Exact,
    Estimated,
    Missing,
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (quality, reason) = match self.quality() {
            Quality::Exact => (Grade::Exact, None),
            Quality::Estimated(reason) => (Grade::Estimated, Some(reason)),
            Quality::Missing(reason) => (Grade::Missing, Some(reason)),
        };
        Stored { value: self.number(), spread: self.spread(), quality, reason }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { value, spread, quality, reason } = Stored::deserialize(deserializer)?;
        let reason = reason.unwrap_or(Reason::Unknown);
        let quality = match quality {
            Grade::Exact => Quality::Exact,
            Grade::Estimated => Quality::Estimated(reason),
            Grade::Missing => return Ok(Value::missing(reason)),
        };
        if spread.is_some_and(|spread| spread < 0.0) {
            return Err(D::Error::custom("a spread is negative"));
        }
        let number = value.ok_or_else(|| D::Error::missing_field("value"))?;
        Ok(Value::new(number, quality).with_spread(spread))
    }
}
