//! Against a real nginx.

use rainshadow_net::web::WebErrorKind::{
    Denied, Malformed, NotAPack, NotFound, Unavailable, Unsuitable, Untrusted,
};
use rainshadow_world::{FileInfo, OpenOptions, WorldSource};
use tempfile::TempDir;

use crate::servers::{Nginx, until};
use crate::{
    NEWER_TOWN, SIDE, TOWN, assert_is_town, assert_refused, client, open, rock_top, stream,
    warnings_of,
};

fn site() -> (Nginx, TempDir) {
    let root = TempDir::new().unwrap();
    let files: [(_, &[u8]); 5] = [
        ("town.pack", &TOWN),
        ("town.pack.gz", &TOWN),
        ("half.pack", &TOWN[..TOWN.len() / 2]),
        ("empty.pack", b""),
        ("world.toml", b"format = 1"),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(root.path().join(name), bytes).unwrap());
    warnings_of("");
    (Nginx::serving(root.path()), root)
}

#[test]
fn a_corner_costs_a_small_part_and_the_counts_are_the_servers() {
    let ((nginx, _root), client) = (site(), client());
    let mut world = open(&client, &format!("{}/town.pack", nginx.http));
    assert_is_town(&mut world);
    let stats = client.stats();
    until("the server's log", || nginx.sent().0 >= stats.requests);
    assert_eq!(nginx.sent(), (stats.requests, stats.bytes_read));
    // Most of that was the model. Another 4 cells of the 256 cost about their share.
    assert_eq!(stream(&mut world, 2049.0, 500.0).len(), 64);
    let more = client.stats().bytes_read - stats.bytes_read;
    assert!(stats.bytes_read < TOWN.len() as u64 / 2 && more < TOWN.len() as u64 / 64, "{more}");
    assert_eq!(world.files().count(), 0);
}

#[test]
fn neighbours_are_read_together() {
    let ((nginx, _root), client) = (site(), client());
    let mut world = open(&client, &format!("{}/town.pack", nginx.http));
    assert_eq!(stream(&mut world, 0.0, SIDE).len(), 64 * 64);
    let (stats, reads) = (client.stats(), world.streaming().reads);
    println!("{reads} reads: {stats:?} of {}", TOWN.len());
    assert!(reads > 256 && stats.requests < reads / 3, "{reads} reads: {stats:?}");
}

#[test]
fn signatures_passwords_and_redirects_work_and_are_not_shown() {
    let (nginx, _root) = site();
    let client = client().trust(std::fs::read(nginx.certificate()).unwrap());
    for server in [&nginx.http, &nginx.https] {
        let with_password = server.replace("://", "://me:SECRET@");
        let addresses = [
            (server, "/signed/town.pack", "?signature=SECRET"),
            (server, "/latest", ""),
            (&with_password, "/private/town.pack", ""),
            (&with_password, "/moved", ""),
        ];
        for (start, path, query) in addresses {
            let mut world = open(&client, &format!("{start}{path}{query}"));
            assert_eq!(*world.source(), WorldSource::Address(format!("{server}{path}")));
            assert_is_town(&mut world);
        }
    }
}

#[test]
fn each_kind_of_bad_host_is_named() {
    let (nginx, _root) = site();
    let (http, https) = (nginx.http.replace("://", "://me:SECRET1@"), &nginx.https);
    let cases = [
        ("/lost.pack", NotFound, "nothing at this address (HTTP 404 Not Found)"),
        ("/signed/town.pack", Denied, "access is denied (HTTP 403 Forbidden)"),
        ("/private/town.pack", Denied, "HTTP 401"),
        ("/portal", NotAPack, "a web page"),
        ("/world.toml", NotAPack, "it is not a pack"),
        ("/empty.pack", NotAPack, "empty"),
        ("/whole/town.pack", Unsuitable, "ignores range requests"),
        ("/zipped/town.pack", Unsuitable, "compresses"),
        ("/circle", Unsuitable, "redirected more than 8 times"),
    ];
    for (path, kind, words) in cases {
        let client = client().retries(3);
        assert_refused(&client, &format!("{http}{path}?signature=SECRET2"), kind, words);
        let stats = client.stats();
        assert!(stats.requests == 1 || path == "/circle", "{path} was tried again");
        assert!(stats.bytes_read < TOWN.len() as u64 / 10, "{path} was downloaded");
    }
    let half = client().open(&format!("{http}/half.pack"), &OpenOptions::new()).err().unwrap();
    assert_eq!(
        half.to_string(),
        format!("{}/half.pack: the pack is cut short, or its header is damaged", nginx.http)
    );

    let [pack, downgrade] = ["town.pack?SECRET", "downgrade"].map(|path| format!("{https}/{path}"));
    assert_refused(&client(), &pack, Untrusted, "not trusted");
    assert_refused(&client().trust("text"), &pack, Malformed, "PEM");
    let trusting = client().trust(std::fs::read(nginx.certificate()).unwrap());
    assert_refused(&trusting, &downgrade, Unsuitable, "from https:// to http://");
    assert_refused(&client(), "ftp://me:SECRET@127.0.0.1/a.pack", Malformed, "expected an http://");
}

#[test]
fn a_replaced_pack_is_noticed_but_a_touched_one_is_not() {
    let (nginx, root) = site();
    let (address, file) = (format!("{}/town.pack", nginx.http), root.path().join("town.pack"));
    let mut world = open(&client(), &address);
    let date = std::time::SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(date).unwrap();
    assert_is_town(&mut world);

    std::fs::write(&file, &*NEWER_TOWN).unwrap();
    assert_eq!(stream(&mut world, 2049.0, 1000.0), []);
    assert!(rock_top(&mut world, 60).unwrap_err().contains("replaced on its server"));
    let warnings = warnings_of(&address);
    assert!(matches!(&warnings[..], [only] if only.contains("replaced")), "{warnings:?}");
    assert_eq!(stream(&mut open(&client(), &address), 3841.0, 255.0).len(), 16 + 1);
}

#[test]
fn the_cache_spares_the_server_and_outlasts_it() {
    let ((nginx, root), cache) = (site(), TempDir::new().unwrap());
    let address = format!("{}/town.pack", nginx.http);
    let visit = |query: &str| {
        let client = client().cache(cache.path(), 1 << 30);
        assert_is_town(&mut open(&client, &format!("{address}{query}")));
        client.stats()
    };
    let (first, second) = (visit(""), visit("?signature=fresh"));
    assert_eq!((second.requests, second.bytes_read), (1, 32));

    for file in cache.path().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let mut bytes = std::fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(file, bytes).unwrap();
    }
    assert!(visit("").requests > 3);

    // Of a new version, only what has changed is downloaded.
    std::fs::write(root.path().join("town.pack"), &*NEWER_TOWN).unwrap();
    let newer = visit("");
    assert!(newer.bytes_read < first.bytes_read / 2, "{newer:?} after {first:?}");

    drop(nginx);
    assert_eq!(visit("").bytes_read, 0);
    assert!(warnings_of(&address)[0].contains("only what is cached"));
    let mut world = open(&client().cache(cache.path(), 1 << 30), &address);
    assert!(rock_top(&mut world, 60).unwrap_err().contains("cannot be reached"));
    assert_refused(&client(), &address, Unavailable, "cannot be reached");
}

#[test]
fn inspecting_checks_every_entry_in_few_requests() {
    let ((nginx, root), client) = (site(), client());
    let inspect = || client.inspect(&format!("{}/town.pack", nginx.http), &OpenOptions::new());
    assert!(matches!(inspect().unwrap(), FileInfo::World { objects: 4096, cells: 256, .. }));
    let stats = client.stats();
    assert!(stats.bytes_read >= TOWN.len() as u64 && stats.requests < 20, "{stats:?}");

    let mut damaged = TOWN.clone();
    damaged[TOWN.len() / 2] ^= 1;
    std::fs::write(root.path().join("town.pack"), damaged).unwrap();
    let error = inspect().unwrap_err().to_string();
    assert!(error.contains("town.pack: `cells/") && error.contains("checksum"), "{error}");
}
