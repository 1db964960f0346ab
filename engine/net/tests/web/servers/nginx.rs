//! nginx, over HTTP and HTTPS.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::Server;

/// Each location serves the same folder, as some kind of host would.
const CONFIGURATION: &str = r#"
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    log_format sizes '$body_bytes_sent';
    access_log access.log sizes;
    server {
        listen 127.0.0.1:PLAIN;
        listen 127.0.0.1:SECURE ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        root ROOT;
        location /whole/ { alias ROOT/; max_ranges 0; }
        location /zipped/ { alias ROOT/; gzip_static always; }
        location /signed/ { alias ROOT/; if ($arg_signature != SECRET) { return 403; } }
        location /private/ { alias ROOT/; auth_basic private; auth_basic_user_file users; }
        location /latest { return 302 /signed/town.pack?signature=SECRET; }
        location /moved { return 301 /private/town.pack; }
        location /circle { return 302 /circle; }
        location /downgrade { return 302 http://127.0.0.1:PLAIN/town.pack; }
        location /portal { default_type text/html; return 200 '<!doctype html><title>Sign in</title>'; }
    }
}"#;

pub struct Nginx {
    _server: Server,
    pub http: String,
    pub https: String,
    folder: TempDir,
}

impl Nginx {
    pub fn serving(root: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -config /dev/null \
            -keyout key.pem -out certificate.pem";
        let made = Command::new("openssl").args(request.split(' ')).current_dir(&folder).output();
        assert!(made.as_ref().is_ok_and(|made| made.status.success()), "openssl: {made:?}");
        std::fs::write(folder.path().join("users"), "me:{PLAIN}SECRET\n").unwrap();
        let (server, [plain, secure]) = Server::start(folder.path(), |[plain, secure]| {
            let text = (CONFIGURATION.replace("PLAIN", &plain.to_string()))
                .replace("SECURE", &secure.to_string())
                .replace("ROOT", root.to_str().unwrap());
            std::fs::write(folder.path().join("nginx.conf"), text).unwrap();
            let mut command = Command::new("nginx");
            command.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin:/sbin");
            command.args(["-c", "nginx.conf", "-p"]).arg(folder.path());
            command
        });
        let (http, https) =
            (format!("http://127.0.0.1:{plain}"), format!("https://127.0.0.1:{secure}"));
        Self { _server: server, http, https, folder }
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("certificate.pem")
    }

    /// How many requests it has logged, and the bytes of their bodies.
    pub fn sent(&self) -> (u64, u64) {
        let log = std::fs::read_to_string(self.folder.path().join("access.log")).unwrap();
        (log.lines().count() as u64, log.lines().flat_map(str::parse::<u64>).sum())
    }
}
