//! The ways to an HTTPS site that the `services` section compares. Each but the direct one adds the token.

use std::path::{Path, PathBuf};

use lend_tests::{Daemon, Process, Run, World, installed, utf8};

pub const TOKEN: &str = "tok_0123456789abcdefghijklmnopqrstuvwxyz";

const MITMPROXY: &str = "
import os
from mitmproxy import ctx
authorization = 'Bearer ' + os.environ['TOKEN']
def running(): print(ctx.master.addons.get('proxyserver').listen_addrs()[0][1], flush=True)
def requestheaders(flow): flow.request.headers['authorization'] = authorization
";

const NONO: &str = "
import os, sys, nono_py as nono
route = nono.RouteConfig('site', sys.argv[1], credential_key='env://TOKEN', env_var='SITE_TOKEN', tls_ca=sys.argv[2])
proxy = nono.start_proxy(nono.ProxyConfig(['localhost'], [route], intercept_ca_dir=os.environ['TMPDIR']))
print(proxy.env_vars()['HTTPS_PROXY'], proxy.env_vars()['SSL_CERT_FILE'], sep='\\n', flush=True)
sys.stdin.read()
";

pub struct Road {
    pub name: &'static str,
    /// Empty for a direct connection.
    pub proxy: String,
    pub roots: PathBuf,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux reports its memory"))]
    pub process: Option<Process>,
}

impl Road {
    pub fn direct(roots: &Path) -> Self {
        Self { name: "direct", proxy: String::new(), roots: roots.to_owned(), process: None }
    }

    pub fn lend(world: &World, daemon: &Daemon) -> Self {
        let script = "echo $HTTPS_PROXY; echo $SSL_CERT_FILE; exec cat";
        Self::announced("**Lend**", world, daemon.lend(&["use", "--", "sh", "-c", script]).start())
    }

    /// Quiet, and streaming large bodies, which by default it holds whole.
    pub fn mitmproxy(world: &World, roots: &Path) -> Self {
        let mut mitmdump = world.command(installed("mitmproxy").join("mitmdump"), &["-q", "-p", "0"]);
        let trust = format!("ssl_verify_upstream_trusted_ca={}", roots.display());
        mitmdump.args(["--listen-host", "127.0.0.1", "--set", &trust, "--set", "stream_large_bodies=64k", "-s"]);
        let process = mitmdump.arg(world.file("header.py", MITMPROXY)).env("TOKEN", TOKEN).start();
        let proxy = format!("http://127.0.0.1:{}", process.wait_for_lines(1)[0]);
        Self { name: "mitmproxy", proxy, roots: world.path(".mitmproxy/mitmproxy-ca-cert.pem"), process: Some(process) }
    }

    /// Its makers' build of its Rust proxy, which Python only starts.
    pub fn nono(world: &World, url: &str, roots: &Path) -> Self {
        let mut python = world.command(installed("nono").join("python"), &["-c", NONO, url, utf8(roots)]);
        Self::announced("nono", world, python.env("TOKEN", TOKEN).start())
    }

    /// The process prints its proxy, and a bundle that ends with its own root. Only that root is kept, since curl
    /// takes longer to read a system's roots than to make a request.
    fn announced(name: &'static str, world: &World, process: Process) -> Self {
        let lines = process.wait_for_lines(2);
        let bundle = world.read(&lines[1]);
        let roots = world.file(world.fresh_path("root"), &bundle[bundle.rfind("-----BEGIN").unwrap()..]);
        Self { name, proxy: lines[0].clone(), roots, process: Some(process) }
    }
}
