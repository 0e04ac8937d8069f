use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use lend_tests::web::{Headers, Response, Visit};
use lend_tests::*;

use crate::scene::Scene;

/// Moto, checking signatures, with a bucket named `builds`.
pub struct Moto {
    /// A role's, as `credential_process` prints them.
    pub keys: Value,
    _process: Process,
    _world: World,
}

impl Moto {
    /// Answers at `hosts`, and gives the laptop's vault the keys.
    pub fn start(scene: &Scene, hosts: &[&str]) -> Self {
        let world = World::new();
        world.set_env("AWS_EC2_METADATA_DISABLED", "true");
        world.set_env("S3_IGNORE_SUBDOMAIN_BUCKETNAME", "true");
        let process =
            world.command(installed("python-clients").join("python"), &["-c", include_str!("moto.py")]).start();
        let started: Value = serde_json::from_str(&process.wait_for_lines(1)[0]).unwrap();
        let (port, keys) = (started["port"].as_u64().unwrap() as u16, started["keys"].clone());
        for host in hosts {
            scene.internet.raw_site(host, move |visit, output| relay(visit, port)?.write_to(output));
        }
        scene.vault.open(0, &keys.to_string());
        for name in ["SecretAccessKey", "SessionToken"] {
            scene.search.look_for(keys[name].as_str().unwrap());
        }
        Self { keys, _process: process, _world: world }
    }
}

fn relay(visit: &Visit, port: u16) -> io::Result<Response> {
    let mut head = format!("{} {} HTTP/1.0\r\ncontent-length: {}\r\n", visit.method, visit.target, visit.length);
    let is_framing = |name: &str| ["content-length", "transfer-encoding", "expect", "connection"].contains(&name);
    let headers = visit.headers.0.iter().filter(|(name, _)| !is_framing(name));
    head.extend(headers.map(|(name, value)| format!("{name}: {value}\r\n")));
    let (mut stream, mut reply) = (TcpStream::connect((Ipv4Addr::LOCALHOST, port))?, Vec::new());
    stream.write_all(&[head.as_bytes(), b"\r\n", &visit.body].concat())?;
    stream.read_to_end(&mut reply)?;
    let body = reply.split_off(reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
    let head = String::from_utf8(reply).unwrap();
    let headers = Headers::parse(head.lines().skip(1).filter(|line| !line.starts_with("Connection:")));
    Ok(Response { status: head[9..12].parse().unwrap(), headers, body })
}
