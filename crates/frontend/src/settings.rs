//! `settings.json`: what the person chose in the app. The CLI reads it too.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use jsonc_parser::errors::ParseErrorKind;
use lend_daemon::{Locations, create_private_directory, expand_home};
use lend_policy::read;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::machine::Machine;

const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub policy: Option<PathBuf>,
    pub profile: Option<String>,
    /// One path, a list or `null`.
    #[serde(rename = "upstream", with = "one_or_more")]
    pub upstreams: Vec<PathBuf>,
    /// The first-launch steps are done or were dismissed.
    pub onboarded: bool,
    /// As they are written, so that a mistake in one costs no other and isn't lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Value>,
}

/// Read first, so that a later format is named as such, whatever keys it has.
#[derive(Deserialize)]
struct Heading {
    version: Option<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: Option<u64>,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    problem: String,
}

impl Settings {
    pub fn load(locations: &Locations) -> Result<Self, SettingsError> {
        Ok(Self::load_with_text(locations)?.0)
    }

    pub(crate) fn load_with_text(locations: &Locations) -> Result<(Self, String), SettingsError> {
        let path = locations.settings_file();
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(format!("{{\n  \"version\": {FORMAT_VERSION}\n}}\n").into())
            }
            read => read.map_err(|error| error.to_string()),
        };
        let loaded = bytes.and_then(|bytes| {
            Ok((Self::parse(&bytes, &locations.home)?, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
        });
        loaded.map_err(|problem| SettingsError { path, problem: format!("{problem}. Fix the file or remove it.") })
    }

    pub fn machines(&self) -> Vec<Result<Machine, String>> {
        Machine::read_all(&self.machines)
    }

    fn parse(bytes: &[u8], home: &Path) -> Result<Self, String> {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        if has_errors {
            return Err("it isn't UTF-8 text".to_owned());
        }
        read::check_comments(&text).map_err(|mistake| mistake.message)?;
        let Heading { version } = from_jsonc(&text)?;
        if let Some(version) = version.filter(|version| *version != FORMAT_VERSION) {
            return Err(format!("its format version is {version}, and this Lend reads version {FORMAT_VERSION}"));
        }
        let Stored { mut settings, .. } = from_jsonc(&text)?;
        settings.profile.take_if(|profile| profile.is_empty());
        let whole = |key: &str, written: &PathBuf| {
            let path = Some(expand_home(written, home)).filter(|path| path.is_absolute());
            path.ok_or_else(|| format!("\"{key}\" must be an absolute path, or start with ~/"))
        };
        let is_filled = |path: &&PathBuf| !path.as_os_str().is_empty();
        settings.policy = settings.policy.as_ref().filter(is_filled).map(|path| whole("policy", path)).transpose()?;
        let upstreams = settings.upstreams.iter().filter(is_filled).map(|path| whole("upstream", path));
        settings.upstreams = upstreams.collect::<Result<_, _>>()?;
        Ok(settings)
    }

    pub fn save(&self, locations: &Locations) -> Result<(), SettingsError> {
        let json = serde_json::to_string_pretty(&Stored { version: Some(FORMAT_VERSION), settings: self.clone() });
        let unsaved = |error| SettingsError { problem: format!("not saved: {error}"), path: locations.settings_file() };
        Self::save_text(locations, &(json.map_err(unsaved)? + "\n"))
    }

    /// Replaces the file atomically, and only with what `load` accepts.
    pub(crate) fn save_text(locations: &Locations, text: &str) -> Result<(), SettingsError> {
        let path = locations.settings_file();
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            Self::parse(text.as_bytes(), &locations.home)?;
            create_private_directory(&locations.config)?;
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&locations.config))?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(real)?;
            Ok(())
        };
        write().map_err(|error| SettingsError { problem: format!("not saved: {error}"), path })
    }
}

/// Writes a list only for several, so that an earlier release can still read the file.
mod one_or_more {
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "\"upstream\" must be a path or a list of paths")]
    enum Written {
        One(Option<PathBuf>),
        More(Vec<PathBuf>),
    }

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        if paths.len() > 1 { paths.serialize(serializer) } else { paths.first().serialize(serializer) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(match Written::deserialize(deserializer)? {
            Written::One(path) => Vec::from_iter(path),
            Written::More(paths) => paths,
        })
    }
}

/// With the policy's comments and trailing commas.
fn from_jsonc<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    jsonc_parser::parse_to_serde_value(text, &read::DIALECT).map_err(|error| match error.kind() {
        // Its place would be the start of the whole object.
        ParseErrorKind::Custom(problem) => problem.clone(),
        _ => error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Settings, String> {
        Settings::parse(text.as_bytes(), Path::new("/home/a"))
    }

    #[test]
    fn a_version_1_file_opens_whole() {
        let stored = r#"{"version": 1, "policy": "~/p.json", "profile": "dev", "upstream": "/s", "onboarded": true}"#;
        let expected = Settings {
            policy: Some("/home/a/p.json".into()),
            profile: Some("dev".into()),
            upstreams: vec!["/s".into()],
            onboarded: true,
            machines: Vec::new(),
        };
        assert_eq!(parse(stored), Ok(expected.clone()));
        assert_eq!(parse(&format!("\u{feff}{stored}\r\n")), Ok(expected));
    }

    #[test]
    fn a_doubtful_file_is_refused_with_its_cause() {
        assert!(parse(r#"{"version": 2, "future": 1}"#).unwrap_err().contains("format version is 2"));
        assert!(parse(r#"{"polcy": "/p"}"#).unwrap_err().contains("polcy"));
        assert!(parse(r#"{"policy": "p.json"}"#).unwrap_err().contains("absolute"));
        assert!(parse(r#"{"version": 1, "version": 1}"#).unwrap_err().contains("duplicate field `version`"));
        assert!(parse("{// a\u{2028}\"profile\": \"strict\"\n}").unwrap_err().contains("U+2028"));
        assert!(parse("[1]").is_err() && parse("").is_err());
    }

    #[test]
    fn an_error_names_no_line_but_the_right_one() {
        assert_eq!(parse("{\n\"profile\": \"a\",\n\"profile\": null\n}").unwrap_err(), "duplicate field `profile`");
        assert!(parse("{\n\"version\": 1,\n\"profile\" null\n}").unwrap_err().contains("line 3"));
    }

    #[test]
    fn saving_round_trips_and_a_bad_value_leaves_the_file_alone() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path().to_owned();
        let locations = Locations { runtime: home.join("run"), config: home.join("lend"), home };
        let settings =
            Settings { profile: Some("dev".into()), upstreams: vec!["/a".into(), "/b".into()], ..Settings::default() };
        settings.save(&locations).unwrap();
        assert!(Settings { policy: Some("relative".into()), ..Settings::default() }.save(&locations).is_err());
        assert_eq!(Settings::load(&locations).unwrap(), settings);
    }
}
