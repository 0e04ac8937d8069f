//! Keys from fixed numbers, and well-formed messages made with them. The fuzzers' seeds come from here too.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use crypto_bigint::BoxedUint;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use signature::Signer;
use ssh_key::encoding::Encode;
use ssh_key::private::{EcdsaKeypair, Ed25519Keypair, KeypairData, MlDsa44Ed25519Keypair, RsaKeypair};

use crate::wire::Writer;

#[derive(Clone)]
pub struct Pair {
    pub name: String,
    /// The public fields, after the name.
    pub public: Vec<u8>,
    /// The fields after the name in a request to add it.
    pub whole: Vec<u8>,
    /// The fields after the certificate in a request to add one.
    pub after_certificate: Vec<u8>,
    signer: KeypairData,
}

pub fn strings<T: AsRef<[u8]>>(items: impl IntoIterator<Item = T>) -> Vec<u8> {
    items.into_iter().fold(Writer::new(), Writer::string).finish()
}

fn encoded(value: &impl Encode) -> Vec<u8> {
    value.encode_vec().unwrap()
}

impl Pair {
    pub fn of_each_type() -> Vec<Self> {
        let [p256, p384, p521] = Self::ecdsa(1);
        vec![Self::ed25519(1), p256, p384, p521, Self::rsa(), Self::mldsa(1), Self::security_key(1)]
    }

    pub fn ed25519(seed: u8) -> Self {
        let pair = Ed25519Keypair::from_seed(&[seed; 32]);
        Self::new("ssh-ed25519", encoded(&pair.public), encoded(&pair), 0, pair.into())
    }

    pub fn mldsa(seed: u8) -> Self {
        let pair = MlDsa44Ed25519Keypair::from_seed(&[seed; 64]).unwrap();
        let (public, whole) = (encoded(&pair.public), encoded(&pair));
        Self::new(
            "ssh-mldsa44-ed25519@openssh.com",
            public.clone(),
            whole,
            public.len(),
            KeypairData::MlDsa44Ed25519(pair),
        )
    }

    pub fn security_key(seed: u8) -> Self {
        let device = Self::ed25519(seed);
        let public = Writer::new().bytes(&device.public).string("ssh:").finish();
        let whole = Writer::new().bytes(&public).byte(1).string("handle").string("").finish();
        Self::new("sk-ssh-ed25519@openssh.com", public, whole, 0, device.signer)
    }

    pub fn ecdsa(seed: u8) -> [Self; 3] {
        macro_rules! on {
            ($curve:ident, $variant:ident, $size:literal) => {{
                let mut scalar = [seed; $size];
                scalar[0] = 1;
                let secret = $curve::SecretKey::from_slice(&scalar).unwrap();
                EcdsaKeypair::$variant { public: secret.public_key().into(), private: secret.into() }
            }};
        }
        [on!(p256, NistP256, 32), on!(p384, NistP384, 48), on!(p521, NistP521, 66)].map(|pair| {
            let public = strings([pair.curve().as_str().as_bytes(), pair.public_key_bytes()]);
            Self::new(pair.algorithm().as_str(), public.clone(), encoded(&pair), public.len(), pair.into())
        })
    }

    /// The two largest primes of 512 bits spare the search for random ones.
    pub fn rsa() -> Self {
        let [p, q] = [568_u32, 628].map(|gap| BoxedUint::max(512).wrapping_sub(BoxedUint::from(gap)));
        let pair = RsaKeypair::try_from(rsa::PrivateKey::from_p_q(p, q, 65_537_u32.into()).unwrap()).unwrap();
        let public = encoded(pair.public());
        Self::new("ssh-rsa", public.clone(), encoded(&pair), public.len(), pair.into())
    }

    fn new(name: &str, public: Vec<u8>, whole: Vec<u8>, not_repeated: usize, signer: KeypairData) -> Self {
        Self { name: name.to_owned(), public, after_certificate: whole[not_repeated..].to_vec(), whole, signer }
    }

    pub fn blob(&self) -> Vec<u8> {
        Writer::new().string(&self.name).bytes(&self.public).finish()
    }

    pub fn certificate_name(&self) -> String {
        format!("{}-cert-v01@openssh.com", self.name.trim_end_matches("@openssh.com"))
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        let value = |message| self.signer.try_sign(message).unwrap().as_bytes().to_vec();
        if self.name.starts_with("sk-") {
            let flags_and_counter = [1, 0, 0, 0, 9];
            let signed = [&Sha256::digest("ssh:")[..], &flags_and_counter, &Sha256::digest(message)].concat();
            return Writer::new().string(&self.name).string(value(&signed)).bytes(flags_and_counter).finish();
        }
        let algorithm = if self.name == "ssh-rsa" { "rsa-sha2-512" } else { &self.name };
        strings([algorithm.as_bytes(), &value(message)])
    }

    /// The contents of a session binding, presenting `blob`: this key or its certificate.
    pub fn binding_as(&self, blob: &[u8], session_id: &[u8], is_forwarding: bool) -> Vec<u8> {
        Writer::new().bytes(strings([blob, session_id, &self.sign(session_id)])).byte(is_forwarding.into()).finish()
    }

    pub fn binding(&self, session_id: &[u8], is_forwarding: bool) -> Vec<u8> {
        self.binding_as(&self.blob(), session_id, is_forwarding)
    }

    pub fn add_request(&self, constraints: &[u8]) -> Vec<u8> {
        let kind = if constraints.is_empty() { 17 } else { 25 };
        Writer::new().byte(kind).string(&self.name).bytes(&self.whole).string("work").bytes(constraints).finish()
    }

    pub fn add_certificate_request(&self, certificate: &[u8]) -> Vec<u8> {
        let start = Writer::new().byte(17).string(self.certificate_name()).string(certificate);
        start.bytes(&self.after_certificate).string("").finish()
    }

    pub fn known_hosts_line(&self, hosts: &str) -> String {
        format!("{hosts} {} {}\n", self.name, STANDARD.encode(self.blob()))
    }
}

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub kind: u32,
    pub principals: &'a [&'a str],
    pub valid: (u64, u64),
    pub critical_options: &'a [u8],
}

pub const FOR_HOST: Terms = Terms { kind: 2, principals: &["vm"], valid: (0, u64::MAX), critical_options: &[] };

pub fn certificate(key: &Pair, authority: &Pair, terms: Terms) -> Vec<u8> {
    let subject = Writer::new().string(key.certificate_name()).string("nonce").bytes(&key.public).bytes([0; 8]);
    let names = subject.u32(terms.kind).string("id").string(strings(terms.principals));
    let limits = names.bytes(terms.valid.0.to_be_bytes()).bytes(terms.valid.1.to_be_bytes());
    let signed = limits.string(terms.critical_options).string("").string("").string(authority.blob()).finish();
    Writer::new().bytes(&signed).string(authority.sign(&signed)).finish()
}

pub fn sign_request(key: &[u8], data: &[u8]) -> Vec<u8> {
    Writer::new().byte(13).string(key).string(data).u32(0).finish()
}

/// A login as `git`, hostbound if it has a host key.
pub fn login(session_id: &[u8], algorithm: &str, key: &[u8], host_key: Option<&[u8]>) -> Vec<u8> {
    let method = if host_key.is_some() { "publickey-hostbound-v00@openssh.com" } else { "publickey" };
    let start = Writer::new().string(session_id).byte(50).bytes(strings(["git", "ssh-connection", method]));
    start.byte(1).string(algorithm).string(key).bytes(strings(host_key)).finish()
}

pub fn sshsig(namespace: &str, reserved: &str, hash: &str, digest_bytes: usize) -> Vec<u8> {
    Writer::new().bytes("SSHSIG").bytes(strings([namespace, reserved, hash])).string(vec![7; digest_bytes]).finish()
}

pub fn extension_constraint(name: &str, contents: &[u8]) -> Vec<u8> {
    Writer::new().byte(255).string(name).bytes(contents).finish()
}

/// One end of a destination constraint. Each key comes with whether it is an authority.
pub fn hop(user: &str, host: &str, keys: &[(&[u8], bool)]) -> Vec<u8> {
    let start = Writer::new().bytes(strings([user, host, ""]));
    keys.iter().fold(start, |hop, &(blob, is_authority)| hop.string(blob).byte(is_authority.into())).finish()
}

pub fn destination_constraint(routes: &[[&[u8]; 2]]) -> Vec<u8> {
    let routes = strings(routes.iter().map(|&[from, to]| strings([from, to, b""])));
    extension_constraint("restrict-destination-v00@openssh.com", &strings([routes]))
}

pub fn hashed_host(name: &str) -> String {
    let salt = [3; 20];
    let hash = Hmac::<sha1::Sha1>::new_from_slice(&salt).unwrap().chain_update(name).finalize().into_bytes();
    format!("|1|{}|{}", STANDARD.encode(salt), STANDARD.encode(hash))
}
