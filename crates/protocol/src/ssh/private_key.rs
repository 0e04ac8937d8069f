//! The key in a request to add one. Its private half is checked against the public one and then
//! forgotten: an agent would otherwise list one key, which the person approved, and sign with another.

use crypto_bigint::{BoxedUint, ConcatenatingMul};
use ssh_key::private::{Ed25519Keypair, MlDsa44Ed25519Keypair};
use ssh_key::public::MlDsa44Ed25519PublicKey;
use zeroize::Zeroizing;

use super::PublicKey;
use super::certificate::Certificate;
use super::plain_key::{Curve, ED25519_BYTES, KeyType, PlainKey, number};
use crate::wire::{Malformed, Reader};

const MISMATCH: Malformed = Malformed("the private key doesn't match the public key");
/// Checking takes a full exponentiation, whose cost grows with the cube of the size.
const MAX_DSA_PRIME_BYTES: usize = 3_072 / 8 + 1;
const MAX_DSA_SECRET_BYTES: usize = 256 / 8 + 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halves {
    Checked,
    Unchecked,
}

/// Reads a key pair or a certified key, and returns only what the agent will list.
pub(super) fn read_key_pair(reader: &mut Reader, halves: Halves) -> Result<PublicKey, Malformed> {
    let name = reader.string()?;
    if let Some(kind) = KeyType::named(name) {
        let key = read_public_half(kind, reader)?;
        read_private_half(&key, reader, halves)?;
        return Ok(PublicKey::describe(&key.canonical_blob()));
    }

    let kind = KeyType::certified_by(name).ok_or(Malformed("the key is of a type that Lend can't check"))?;
    let blob = reader.string()?;
    let key = Certificate::parse(blob)?.key;
    if key.kind != kind {
        return Err(Malformed("the certificate is for another type of key"));
    }
    // Some types say their public half again after the certificate.
    let repeated = match kind {
        KeyType::Rsa | KeyType::Dsa | KeyType::Ecdsa(_) | KeyType::MlDsaEd25519 => &[],
        KeyType::SecurityKeyEcdsa => &key.fields[2..],
        KeyType::Ed25519 | KeyType::SecurityKeyEd25519 => &key.fields[..],
    };
    for &field in repeated {
        if reader.string()? != field {
            return Err(MISMATCH);
        }
    }
    read_private_half(&key, reader, halves)?;
    Ok(PublicKey::describe(blob))
}

fn read_public_half<'a>(kind: KeyType, reader: &mut Reader<'a>) -> Result<PlainKey<'a>, Malformed> {
    let mut key = PlainKey::read(kind, reader)?;
    if kind == KeyType::Rsa {
        // Here alone, the modulus comes before the exponent.
        key.fields.reverse();
    }
    Ok(key)
}

fn read_private_half(key: &PlainKey, reader: &mut Reader, halves: Halves) -> Result<(), Malformed> {
    let private = match key.kind {
        KeyType::Rsa => vec![number(reader)?, number(reader)?, number(reader)?, number(reader)?],
        KeyType::Dsa | KeyType::Ecdsa(_) => vec![number(reader)?],
        KeyType::Ed25519 | KeyType::MlDsaEd25519 => vec![reader.string()?],
        KeyType::SecurityKeyEcdsa | KeyType::SecurityKeyEd25519 => {
            // The private half stays in the device: only it can tell whose handle this is.
            let (_flags, _handle, _reserved) = (reader.byte()?, reader.string()?, reader.string()?);
            return Ok(());
        }
    };
    let matches = match (key.kind, &key.fields[..], &private[..]) {
        _ if halves == Halves::Unchecked => true,
        (KeyType::Rsa, &[e, n], &[d, q_inverse, p, q]) => rsa_matches(e, n, [d, q_inverse, p, q]),
        (KeyType::Dsa, &[p, _, g, y], &[x]) => dsa_matches(p, g, y, x),
        (KeyType::Ecdsa(curve), &[_, point], &[scalar]) => ecdsa_matches(curve, point, scalar),
        (KeyType::Ed25519, &[public], &[seed]) => ed25519_matches(public, seed),
        (KeyType::MlDsaEd25519, &[public], &[seeds]) => mldsa_matches(public, seeds),
        _ => false,
    };
    if matches { Ok(()) } else { Err(MISMATCH) }
}

fn secret(number: &[u8]) -> Zeroizing<BoxedUint> {
    Zeroizing::new(BoxedUint::from_be_slice_vartime(number))
}

fn rsa_matches(e: &[u8], n: &[u8], private: [&[u8]; 4]) -> bool {
    let [e, n] = [e, n].map(BoxedUint::from_be_slice_vartime);
    let [d, q_inverse, p, q] = private.map(secret);
    let undoes_e = |prime: &BoxedUint| are_inverses(&d, &e, prime.wrapping_sub(BoxedUint::one()));
    *Zeroizing::new(p.concatenating_mul(&*q)) == n
        && undoes_e(&p)
        && undoes_e(&q)
        && are_inverses(&q_inverse, &q, (*p).clone())
}

fn are_inverses(first: &BoxedUint, second: &BoxedUint, modulus: BoxedUint) -> bool {
    let Some(modulus) = modulus.into_nz().into_option().map(Zeroizing::new) else { return false };
    let product = Zeroizing::new(first.concatenating_mul(second));
    let (quotient, remainder) = product.div_rem(&*modulus);
    drop(Zeroizing::new(quotient));
    *Zeroizing::new(remainder) == BoxedUint::one()
}

fn dsa_matches(p: &[u8], g: &[u8], y: &[u8], x: &[u8]) -> bool {
    if p.len() > MAX_DSA_PRIME_BYTES || x.len() > MAX_DSA_SECRET_BYTES {
        return false;
    }
    let [p, g, y] = [p, g, y].map(BoxedUint::from_be_slice_vartime);
    let Some(p) = p.into_odd().into_option() else { return false };
    g.rem(p.as_nz_ref()).pow_mod(&secret(x), &p) == y
}

fn ecdsa_matches(curve: Curve, point: &[u8], scalar: &[u8]) -> bool {
    let scalar = scalar.strip_prefix(&[0]).unwrap_or(scalar);
    macro_rules! on {
        ($curve:ident) => {
            $curve::SecretKey::from_slice(scalar)
                .is_ok_and(|secret| $curve::PublicKey::from_sec1_bytes(point) == Ok(secret.public_key()))
        };
    }
    match curve {
        Curve::P256 => on!(p256),
        Curve::P384 => on!(p384),
        Curve::P521 => on!(p521),
    }
}

fn ed25519_matches(public: &[u8], seed_and_public: &[u8]) -> bool {
    seed_and_public
        .split_first_chunk::<ED25519_BYTES>()
        .is_some_and(|(seed, repeated)| repeated == public && Ed25519Keypair::from_seed(seed).public.0 == public)
}

fn mldsa_matches(public: &[u8], seeds: &[u8]) -> bool {
    let pair = seeds.try_into().ok().and_then(|seeds| MlDsa44Ed25519Keypair::from_seed(seeds).ok());
    pair.is_some_and(|pair| MlDsa44Ed25519PublicKey::new(public).is_ok_and(|public| public == pair.public))
}
