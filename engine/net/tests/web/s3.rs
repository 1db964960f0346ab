//! Against a real S3 server.

use rainshadow_core::built::BuildKey;
use rainshadow_net::web::WebErrorKind::{Denied, Malformed, NotFound};
use rainshadow_net::web::{S3Access, WebClient};

use crate::servers::Seaweed;
use crate::{
    NEWER_TOWN, TOWN, assert_is_town, assert_refused, client, open, rock_top, warnings_of,
};

fn user(store: &Seaweed, name: &str, secret: &str) -> WebClient {
    let access = S3Access::new().endpoint(&store.endpoint);
    client().retries(4).s3(if name.is_empty() { access } else { access.credentials(name, secret) })
}

#[test]
#[ignore = "needs SeaweedFS, which scripts/test installs through micromamba"]
fn a_pack_streams_from_a_bucket() {
    let (store, file) = (Seaweed::start(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &*TOWN).unwrap();
    store.upload(file.path(), "worlds/my%20worlds/a%2Bb.pack");
    store.upload(file.path(), "worlds/public/town.pack");
    let (reader, anybody) = (user(&store, "reader", "SECRET"), user(&store, "", ""));
    let address = "s3://worlds/my worlds/a+b.pack";
    assert_is_town(&mut open(&reader, address));
    assert!(reader.stats().bytes_read < TOWN.len() as u64 / 2);
    assert_is_town(&mut open(&anybody, &format!("{}/worlds/public/town.pack", store.endpoint)));
    let mut world = open(&anybody, "s3://worlds/public/town.pack");
    assert_is_town(&mut world);

    assert_refused(&anybody, address, Denied, "AccessDenied");
    assert_refused(&user(&store, "reader", "SECRET2"), address, Denied, "SignatureDoesNotMatch");
    assert_refused(&reader, "s3://worlds/lost.pack", NotFound, "NoSuchKey");
    assert_refused(&reader, "s3://lost/town.pack", NotFound, "NoSuchBucket");
    assert_refused(&reader, "s3://worlds", Malformed, "s3://BUCKET/KEY");
    assert_refused(&reader, "s3://reader:SECRET@worlds/a.pack", Malformed, "AWS_ACCESS_KEY_ID");

    std::fs::write(&file, &*NEWER_TOWN).unwrap();
    store.upload(file.path(), "worlds/public/town.pack");
    assert!(rock_top(&mut world, 60).unwrap_err().contains("replaced on its server"));
}

#[test]
#[ignore = "needs SeaweedFS, which scripts/test installs through micromamba"]
fn only_the_first_machine_builds() {
    let store = Seaweed::start();
    let (writer, reader, anybody) =
        (user(&store, "writer", "SECRET"), user(&store, "reader", "SECRET"), user(&store, "", ""));
    let key = |input: &str| BuildKey::of([input.as_bytes()]);
    // What a machine gets, if it would build its own name.
    let result = |client: &WebClient, address: &str, input: &str, name: &str| {
        let _cache = client.share_builds(address).unwrap();
        String::from_utf8(key(input).shared::<()>(|_| true, || Ok(name.into())).unwrap()).unwrap()
    };
    let (bucket, site) =
        ("s3://worlds/public/built/", format!("{}/worlds/public/built", store.endpoint));
    warnings_of("");
    assert_eq!(result(&writer, bucket, "a", "first"), "first");
    assert_eq!(result(&reader, bucket, "a", "second"), "first");
    assert_eq!(result(&anybody, &site, "a", "third"), "first");

    // One that may not write builds for itself.
    assert_eq!(result(&reader, bucket, "b", "second"), "second");
    assert_eq!(result(&writer, bucket, "b", "first"), "first");
    assert!(warnings_of(bucket).iter().any(|text| text.contains("is not shared")));

    let path = format!("worlds/public/built/{}", key("a"));
    store
        .curl(&["-X", "PUT", "--header", "content-type:text/plain", "--data", "spoilt"], &path)
        .unwrap();
    assert_eq!(result(&writer, bucket, "a", "again"), "again");
    assert_eq!(result(&reader, bucket, "a", "second"), "again");

    let cache = writer.share_builds(bucket).unwrap();
    key("c").offer(|| Some("earlier"));
    key("c").offer(|| Some("later"));
    drop(cache);
    assert_eq!(result(&reader, bucket, "c", "second"), "earlier");

    drop(store);
    assert_eq!(result(&reader, bucket, "a", "alone"), "alone");
    assert!(warnings_of(bucket).iter().any(|text| text.contains("cannot be reached")));
}
