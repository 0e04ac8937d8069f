//! Message bodies and data to sign, laid out as the RFCs and OpenSSH's documents have them.

use lend_protocol::wire::{Reader, Writer};
use sha2::{Digest, Sha512};

use crate::Identity;

pub fn sign_request(key: &[u8], data: &[u8], flags: u32) -> Vec<u8> {
    Writer::new().byte(13).string(key).string(data).u32(flags).finish()
}

pub fn extension(name: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    Writer::new().byte(27).string(name).bytes(contents).finish()
}

pub fn identities_answer(identities: &[Identity]) -> Vec<u8> {
    let start = Writer::new().byte(12).u32(identities.len() as u32);
    identities.iter().fold(start, |body, identity| body.string(&identity.blob).string(&identity.comment)).finish()
}

pub fn sign_response(signature: &[u8]) -> Vec<u8> {
    Writer::new().byte(14).string(signature).finish()
}

/// `signature` is the host key's, over `session_id`.
pub fn session_bind(host_key: &[u8], session_id: &[u8], signature: &[u8], is_forwarding: bool) -> Vec<u8> {
    let contents = Writer::new().string(host_key).string(session_id).string(signature).byte(is_forwarding.into());
    extension("session-bind@openssh.com", contents.finish())
}

/// What a client signs to log in (RFC 4252, section 7).
pub fn login(session_id: &[u8], user: &str, key: &[u8]) -> Vec<u8> {
    login_by("publickey", session_id, user, key).finish()
}

pub fn hostbound_login(session_id: &[u8], user: &str, key: &[u8], host_key: &[u8]) -> Vec<u8> {
    login_by("publickey-hostbound-v00@openssh.com", session_id, user, key).string(host_key).finish()
}

fn login_by(method: &str, session_id: &[u8], user: &str, key: &[u8]) -> Writer {
    let algorithm = Reader::new(key).string().unwrap();
    let request = Writer::new().string(session_id).byte(50).string(user).string("ssh-connection").string(method);
    request.byte(1).string(algorithm).string(key)
}

/// What `ssh-keygen -Y sign` signs. Git's namespace is `git`.
pub fn sshsig(namespace: &str, message: &[u8]) -> Vec<u8> {
    let header = Writer::new().bytes("SSHSIG").string(namespace).string("").string("sha512");
    header.string(Sha512::digest(message)).finish()
}

/// A request to add a 3,072-bit DSA key, which takes a full exponentiation to check.
pub fn costly_key() -> Vec<u8> {
    // The generator is -1 and the secret is odd, so the public value is -1 too.
    let (p, minus_one, x) = (all_ones(3072, 0xff), all_ones(3072, 0xfe), all_ones(256, 0xff));
    let public = Writer::new().byte(17).string("ssh-dss").string(p).string(&x).string(&minus_one).string(&minus_one);
    public.string(x).string("costly").finish()
}

/// A binding by a 16,384-bit RSA key, whose signature is found wrong only after the arithmetic.
pub fn costly_binding() -> Vec<u8> {
    let key = Writer::new().string("ssh-rsa").string(all_ones(32, 0xff)).string(all_ones(16_384, 0xff));
    let signature = Writer::new().string("rsa-sha2-512").string([0x55; 2048]);
    session_bind(&key.finish(), &[7; 32], &signature.finish(), true)
}

fn all_ones(bits: usize, last_byte: u8) -> Vec<u8> {
    [&[0], &vec![0xff; bits / 8 - 1][..], &[last_byte]].concat()
}
