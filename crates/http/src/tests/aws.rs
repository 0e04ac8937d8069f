use super::{assert_refused, parse};
use crate::aws::Endpoint;
use crate::{Body, Invalid};

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded; charset=utf-8");
const JSON: (&str, &str) = ("content-type", "application/x-amz-json-1.0");

fn action(line: &str, headers: &[(&str, &str)], body: &str) -> Result<Option<String>, Invalid> {
    let request = parse(&line.replace(' ', " https://").replacen('|', ".eu-west-1.amazonaws.com", 1), headers)?;
    Endpoint::of(request.host())?.action(&request, Body::whole(body.as_bytes()))
}

#[test]
fn the_host_gives_the_service_and_the_region() {
    for (host, expected) in [
        ("ec2.eu-west-1.amazonaws.com", "ec2 eu-west-1 Query"),
        ("iam.amazonaws.com", "iam us-east-1 Query"),
        ("kms-fips.us-gov-west-1.amazonaws.com", "kms us-gov-west-1 Json"),
        ("api.ecr.cn-north-1.amazonaws.com.cn", "ecr cn-north-1 Json"),
        ("lambda.us-east-2.amazonaws.com", "lambda us-east-2 Rest"),
        ("my.bucket.s3.amazonaws.com", "s3 us-east-1 S3"),
        ("b.s3.dualstack.eu-west-1.amazonaws.com", "s3 eu-west-1 S3"),
        ("ec2.s3-us-west-2.amazonaws.com", "s3 us-west-2 S3"),
    ] {
        let Endpoint { service, region, protocol } = Endpoint::of(&host.parse().unwrap()).unwrap();
        assert_eq!(format!("{service} {region} {protocol:?}"), expected);
    }
}

#[test]
fn a_name_that_a_stranger_can_own_is_refused() {
    for host in [
        "ec2-1-2-3-4.compute-1.amazonaws.com",
        "ec2-1-2-3-4.eu-west-1.compute.amazonaws.com",
        "abc.execute-api.us-east-1.amazonaws.com",
        "sts.us-east-1.elb.amazonaws.com",
        "s3.elb.us-east-1.amazonaws.com",
        "x.ec2.us-east-1.amazonaws.com",
        "b.s3-website-us-east-1.amazonaws.com",
        "b.s3-object-lambda.us-east-1.amazonaws.com",
        "sts.amazonaws.com.example.test",
        "stsamazonaws.com",
    ] {
        assert_refused(Endpoint::of(&host.parse().unwrap()), "endpoint");
    }
}

#[test]
fn each_protocol_has_its_own_selector() {
    let target = ("x-amz-target", "DynamoDB_20120810.GetItem");
    let found = |line, headers: &[_], body| action(line, headers, body).unwrap();
    assert_eq!(found("POST ec2|/", &[FORM], "Version=1&Action=RunInstances").unwrap(), "ec2:RunInstances");
    assert_eq!(found("POST dynamodb|/", &[JSON, target], "{}").unwrap(), "dynamodb:GetItem");
    assert_eq!(found("POST monitoring|/", &[FORM], "Action=ListMetrics").unwrap(), "cloudwatch:ListMetrics");
    assert_eq!(found("PUT b.s3|/key", &[], "Action=Other"), None);

    for (line, headers, body, cause) in [
        ("POST ec2|/", vec![FORM], "Action=A&Action=B", "second way"),
        ("POST ec2|/", vec![FORM], "Action=A;%61ction=B", "second way"),
        ("POST ec2|/?Action=B", vec![FORM], "Action=A", "second way"),
        ("POST ec2|/", vec![FORM, target], "Action=A", "second way"),
        ("POST sqs|/", vec![FORM, target], "Action=A", "second way"),
        ("POST dynamodb|/", vec![FORM], "Action=A", "second way"),
        ("PUT b.s3|/key", vec![target], "", "POST /"),
        ("POST b.s3|/", vec![("content-type", "multipart/form-data; boundary=b")], "", "second way"),
        ("POST ec2|/other", vec![FORM], "Action=A", "POST /"),
        ("GET ec2|/", vec![], "", "POST /"),
        ("POST ec2|/", vec![FORM], "Version=1", "no AWS action"),
        ("POST ec2|/", vec![FORM], "Action=A%00B", "plain name"),
        ("PUT b.s3|/k", vec![("x-amz-content-sha256", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD")], "", "signed chunks"),
    ] {
        assert_refused(action(line, &headers, body), cause);
    }
}
