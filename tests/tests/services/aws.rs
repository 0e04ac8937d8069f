//! The laptop decides what an AWS request means, and signs it afresh.

use lend_tests::web::{Response, Route};
use lend_tests::*;

use crate::scene::Scene;
use crate::sites;
use crate::ways::{Extension, Proxy, Request, Way, both, get, post, request};

const SECRET_KEY: &str = "key/7Kd2Wq9XbN4tVz6HmC3pRf8Y";
const FORM: &str = "application/x-www-form-urlencoded";
const WHO_AM_I: &str = "Action=GetCallerIdentity&Version=2011-06-15";

fn amazon(rules: Value) -> Scene {
    let service =
        json!({"name": "aws", "hosts": ["*.amazonaws.com"], "credential": {"aws": {"keys": "keys"}}, "rules": rules});
    let scene = Scene::lending(json!([service]));
    let keys =
        json!({"Version": 1, "AccessKeyId": "ASIALAPTOP", "SecretAccessKey": SECRET_KEY, "SessionToken": crate::TOKEN});
    scene.vault.open(0, &keys.to_string());
    scene.search.look_for(SECRET_KEY);
    scene
}

#[test]
fn the_service_and_region_come_from_the_host_and_never_from_the_requester() {
    let scene = amazon(json!([{"approval": "none"}]));
    let (way, host) = (Extension::of(&scene), "sts.eu-west-1.amazonaws.com");
    sites::answer(&scene, host, "fine");
    let claim = "AWS4-HMAC-SHA256 Credential=AKIA/20300101/us-east-1/iam/aws4_request, SignedHeaders=host, Signature=0";
    let request = post("/", FORM, WHO_AM_I).with("Authorization", claim).with("X-Amz-Date", "20300101T000000Z");
    way.send(&request.clone().at(host)).whole();
    let [visit] = scene.lent().try_into().unwrap();
    let signature = visit.headers.get("authorization").unwrap();
    assert!(signature.contains("=ASIALAPTOP/") && signature.contains("/eu-west-1/sts/aws4_request"), "{visit:?}");
    assert!(!format!("{visit:?}").contains("20300101"), "{visit:?}");

    for stranger in ["abc123.execute-api.us-east-1.amazonaws.com", "ec2-192-0-2-1.compute-1.amazonaws.com"] {
        sites::answer(&scene, stranger, "mine");
        assert!(way.send(&request.clone().at(stranger)).code().is_some());
    }
    assert!(scene.internet.visits().is_empty());
}

#[test]
fn an_aws_request_with_two_readings_is_refused() {
    let scene = amazon(json!([
        {"actions": ["sts:GetCallerIdentity", "dynamodb:GetItem"], "approval": "none"},
        {"methods": ["PUT"], "path": "/builds/**", "approval": "none"},
    ]));
    let [sts, dynamodb, s3] = ["sts", "dynamodb", "s3"].map(|name| format!("{name}.us-east-1.amazonaws.com"));
    for host in [&sts, &dynamodb, &s3] {
        scene.internet.site(host, |visit| Response::new(200, visit.headers.get("x-amz-security-token").unwrap_or("")));
    }
    let who = |target: &str, more: &str| post(target, FORM, format!("{WHO_AM_I}{more}")).at(&sts);
    let item =
        post("/", "application/x-amz-json-1.0", "{}").with("X-Amz-Target", "DynamoDB_20120810.GetItem").at(&dynamodb);
    let put = |target: &str| Request { body: b"data".to_vec(), ..request("PUT", target).at(&s3) };
    for way in both(&scene) {
        for (code, request) in [
            ("invalid", who("/", "&Action=GetSessionToken")),
            ("invalid", who("/", "&%41ction=GetSessionToken")),
            ("invalid", who("/?Action=GetSessionToken", "")),
            ("invalid", who("/", "").with("X-Amz-Target", "AWSSecurityTokenServiceV20110615.GetSessionToken")),
            ("invalid", who("/", "").with("Content-Encoding", "gzip")),
            ("invalid", item.clone().with("X-Amz-Target", "DynamoDB_20120810.DeleteTable")),
            ("invalid", Request { target: "/?Action=DeleteTable".into(), ..item.clone() }),
            ("invalid", put("/builds/a").with("X-Amz-Content-Sha256", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD")),
            ("invalid", put("/builds/../secrets/a")),
            ("flag-not-allowed", put("/builds/a?acl")),
            ("flag-not-allowed", put("/builds/a").with("X-Amz-Acl", "public-read")),
            ("flag-not-allowed", put("/builds/a").with("X-Amz-Copy-Source", "/secrets/a")),
        ] {
            assert_eq!(way.send(&request).code(), Some(code), "{request:?}");
        }
        let by_get = get(&format!("/?{WHO_AM_I}")).with("Authorization", crate::PLACEHOLDER).at(&sts);
        assert!(way.send(&by_get).code().is_some());
        let too_long = Request { body: vec![0; (16 << 20) + 1], ..put("/builds/a") };
        way.send(&too_long.with("X-Amz-Content-Sha256", &"0".repeat(64))).refused("invalid");
        assert!(scene.internet.visits().is_empty());

        for request in [who("/", ""), item.clone(), put("/builds/a")] {
            assert_eq!(
                way.send(&request).whole().text(),
                "*".repeat(crate::TOKEN.len()),
                "the session token is masked"
            );
        }
        assert_eq!(scene.lent().len(), 3);
    }
}

#[test]
fn a_presigned_url_is_never_signed_again() {
    let scene = amazon(json!([{"approval": "none"}]));
    let host = "s3.us-east-1.amazonaws.com";
    sites::answer(&scene, host, "fine");
    let request = get("/builds/a?X-Amz-Credential=AKIAOTHER&X-Amz-Signature=00").at(host);
    Extension::of(&scene).send(&request).refused("not-allowed");
    Proxy::start(&scene).send(&request).whole();
    let [visit] = scene.internet.visits().try_into().unwrap();
    assert_eq!((visit.route, visit.headers.get("authorization"), scene.vault.count()), (Route::Remote, None, 0));
}
