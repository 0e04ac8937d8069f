//! Wildcards, over bytes or over segments.

/// Whether `text` fits `pattern`, in which `*` is any run of bytes.
pub fn fits(pattern: impl AsRef<[u8]>, text: impl AsRef<[u8]>) -> bool {
    sequence_fits(pattern.as_ref(), text.as_ref(), |byte| *byte == b'*', |a, b| a == b)
}

/// Only the latest wildcard is ever widened, so the work is at most the product of the two lengths.
pub(crate) fn sequence_fits<P, T>(
    pattern: &[P],
    items: &[T],
    is_wildcard: impl Fn(&P) -> bool,
    fits: impl Fn(&P, &T) -> bool,
) -> bool {
    let (mut part, mut item, mut retry) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(part), retry) {
            (Some(wildcard), _) if is_wildcard(wildcard) => {
                part += 1;
                retry = Some((part, item));
            }
            (Some(plain), _) if fits(plain, &items[item]) => (part, item) = (part + 1, item + 1),
            (_, Some((after_wildcard, taken))) => {
                (part, item) = (after_wildcard, taken + 1);
                retry = Some((part, item));
            }
            (_, None) => return false,
        }
    }
    pattern[part..].iter().all(is_wildcard)
}
