//! From a file's bytes to a tree: JSON with comments and trailing commas, and nothing laxer.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use jsonc_parser::ast::Value;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};

use crate::error::Mistake;
use crate::{MAX_POLICY_BYTES, PolicyError};

pub const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

pub fn decode<'a>(bytes: &'a [u8], file: &Path) -> Result<(Cow<'a, str>, &'static Encoding), PolicyError> {
    if bytes.len() > MAX_POLICY_BYTES {
        return Err(PolicyError::new(file, "this file is over 4 MiB, the limit for a policy. Check the path"));
    }
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let message = format!("this isn't {} text. Save the file as UTF-8", encoding.name());
        return Err(Mistake { offset, message }.locate(file, &text));
    }
    Ok((text, encoding))
}

pub(super) fn parse(text: &str) -> Result<Value<'_>, Mistake> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &DIALECT).map_err(|error| diagnose(text, &error))?;
    check_comments(text)?;
    let message = "the file is empty. A policy is a JSON object, and {} is one that admits nothing".to_owned();
    parsed.value.ok_or(Mistake { offset: 0, message })
}

/// Refuses a comment that an editor may show as ending, or running, where the parser doesn't see it.
pub fn check_comments(text: &str) -> Result<(), Mistake> {
    let misleads = |c: char| {
        c.is_control() && !"\t\r\n".contains(c) || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let has_line_feeds = text.contains('\n');
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        let (Token::CommentLine(_) | Token::CommentBlock(_)) = token else { continue };
        let (start, end) = (scanner.token_start(), scanner.token_end());
        let ends_mid_line = text[end..].starts_with('\r') && !text[end..].trim_start_matches('\r').starts_with('\n');
        let stray_return = (has_line_feeds && ends_mid_line).then_some((end - start, '\r'));
        if let Some((place, found)) = text[start..end].char_indices().find(|(_, c)| misleads(*c)).or(stray_return) {
            let message = format!(
                "this comment holds U+{:04X}, which can make an editor show the line wrongly. Remove it",
                u32::from(found)
            );
            return Err(Mistake { offset: start + place, message });
        }
    }
    Ok(())
}

fn diagnose(text: &str, error: &ParseError) -> Mistake {
    let offset = text.floor_char_boundary(error.range().start);
    if !matches!(error.kind(), ParseErrorKind::ExpectedComma)
        && let Some(offset) = curly_quote_near(text, offset)
    {
        let message = "a curly quote. Use straight quotes (\"), and turn off the editor's smart quotes".to_owned();
        return Mistake { offset, message };
    }
    let message = match (error.kind(), text[offset..].chars().next()) {
        (ParseErrorKind::ExpectedComma, _) => "a comma is missing here",
        (ParseErrorKind::SingleQuotedStringsNotAllowed, _) => "a single quote. Use double quotes (\")",
        (ParseErrorKind::ExpectedStringObjectProperty, _) => "a key needs double quotes around it",
        (ParseErrorKind::ExpectedColonAfterObjectKey, _) => "expected a colon after the key",
        (ParseErrorKind::UnterminatedObject, _) => "this { is never closed. Add a }",
        (ParseErrorKind::UnterminatedArray, _) => "this [ is never closed. Add a ]",
        (ParseErrorKind::MultipleRootJsonValues, _) => "the policy has already ended. Check the braces before this",
        (ParseErrorKind::NestingDepthExceeded, _) => "this is nested far deeper than any policy. Check the brackets",
        (_, Some('#')) => "a comment starts with //, not #",
        (_, Some('`')) => "a Markdown code fence. Remove the ``` lines",
        (_, Some('\0')) => "a NUL byte. Save the file as UTF-8",
        (ParseErrorKind::UnexpectedWord | ParseErrorKind::UnexpectedToken, Some(first)) if first.is_alphabetic() => {
            "a bare word. Text needs double quotes at both ends, and true and false are in lower case"
        }
        (kind, _) => return Mistake { offset, message: format!("{kind}. Check the JSON here") },
    };
    Mistake { offset, message: message.to_owned() }
}

/// One at the error, or one that failed to close the string that starts or ends there.
fn curly_quote_near(text: &str, offset: usize) -> Option<usize> {
    if text[offset..].starts_with(CURLY_QUOTES) {
        return Some(offset);
    }
    if let Some(unclosed) = text[offset..].strip_prefix('"').filter(|rest| !rest.contains('"'))
        && let Some(place) = unclosed.find(CURLY_QUOTES)
    {
        return Some(offset + 1 + place);
    }
    // A flag that is left outside its quotes reads as a negative number, which fails after the dash.
    let (before, string) = text[..offset].trim_end_matches('-').strip_suffix('"')?.rsplit_once('"')?;
    Some(before.len() + 1 + string.find(CURLY_QUOTES)?)
}
