//! SeaweedFS, as an S3 server.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{Server, until};

const IDENTITIES: &str = r#"{ "identities": [
    { "name": "writer", "credentials": [{ "accessKey": "writer", "secretKey": "SECRET" }], "actions": ["Admin"] },
    { "name": "reader", "credentials": [{ "accessKey": "reader", "secretKey": "SECRET" }], "actions": ["Read", "List"] },
    { "name": "anonymous", "actions": ["Read:worlds/public/*"] }
] }"#;
const OPTIONS: &str = "-logtostderr server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.peers=none -master.volumeSizeLimitMB=64 -volume.max=50 -volume.minFreeSpace=0 \
    -filer.localSocket=filer.sock -s3 -s3.config=identities.json -s3.localSocket=s3.sock -s3.port.iceberg=0";
const PARTS: [&str; 4] = ["s3", "master", "volume", "filer"];

/// It has one bucket, `worlds`, in which anybody may read `public/`. It holds up uploads for its first 15 s.
pub struct Seaweed {
    _server: Server,
    pub endpoint: String,
    ports: [u16; 8],
    _folder: TempDir,
}

impl Seaweed {
    pub fn start() -> Self {
        let program = std::env::var_os("RAINSHADOW_WEED").expect("RAINSHADOW_WEED names SeaweedFS");
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("identities.json"), IDENTITIES).unwrap();
        let (server, ports) = Server::start(folder.path(), |ports: [u16; 8]| {
            let mut command = Command::new(&program);
            command.env_clear().env("HOME", folder.path()).args(OPTIONS.split(' '));
            for (part, [http, grpc]) in PARTS.iter().zip(ports.as_chunks().0) {
                command.args([format!("-{part}.port={http}"), format!("-{part}.port.grpc={grpc}")]);
            }
            command
        });
        let endpoint = format!("http://127.0.0.1:{}", ports[0]);
        let store = Self { _server: server, endpoint, ports, _folder: folder };
        until("a bucket", || store.curl(&["-X", "PUT"], "worlds").is_some());
        store
    }

    /// curl has a signer of its own, so it is a check on ours.
    pub fn curl(&self, options: &[&str], path: &str) -> Option<Vec<u8>> {
        let signed = "-q --silent --fail --max-time 120 --noproxy * --aws-sigv4 aws:amz:us-east-1:s3 \
            --user writer:SECRET --header x-amz-content-sha256:UNSIGNED-PAYLOAD";
        let mut command = Command::new("curl");
        command.args(signed.split(' ')).args(options).arg(format!("{}/{path}", self.endpoint));
        Some(command.output().unwrap()).filter(|done| done.status.success()).map(|done| done.stdout)
    }

    pub fn upload(&self, file: &Path, path: &str) {
        until("an upload", || self.curl(&["-T", file.to_str().unwrap()], path).is_some());
    }
}

impl Drop for Seaweed {
    /// No option moves these.
    fn drop(&mut self) {
        for (part, [_, grpc]) in PARTS.iter().zip(self.ports.as_chunks().0) {
            _ = std::fs::remove_file(format!("/tmp/seaweedfs-{part}-grpc-{grpc}.sock"));
        }
    }
}
