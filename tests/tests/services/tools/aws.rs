//! The real AWS CLI, boto3 and terraform, against moto with its signature checks on.

use lend_tests::*;

use super::presets;
use crate::noise;
use crate::scene::Scene;
use crate::sites::Moto;

fn provider(name: &str, rules: Value) -> Value {
    let credential = json!({"aws": {"keys": "keys", "service": name, "region": "us-east-1"}});
    json!({"name": name, "hosts": [format!("{name}.aws.test")], "credential": credential, "rules": rules})
}

fn scene() -> (Scene, Moto) {
    let scene = Scene::lending(json!([
        provider(
            "s3",
            json!([{"methods": ["GET", "PUT", "POST", "DELETE"], "path": "/builds/**", "approval": "none"}])
        ),
        provider("sts", json!([{"actions": ["sts:GetCallerIdentity"], "approval": "prompt"}])),
    ]));
    let moto = Moto::start(&scene, &["s3.aws.test", "sts.aws.test"]);
    for (name, value) in [
        ("AWS_DEFAULT_REGION", "us-east-1"),
        ("AWS_ENDPOINT_URL", "https://s3.aws.test"),
        ("AWS_ENDPOINT_URL_STS", "https://sts.aws.test"),
        ("AWS_MAX_ATTEMPTS", "1"),
    ] {
        scene.remote().set_env(name, value);
    }
    (scene, moto)
}

#[test]
fn the_aws_cli_copies_each_way() {
    let (scene, _moto) = scene();
    // Past 8 MiB it is sent in parts.
    scene.remote().file("app.tgz", noise(9 << 20));
    scene.run("aws s3 cp app.tgz s3://builds/v1/app.tgz; aws s3 cp s3://builds/v1/app.tgz copy; cmp app.tgz copy").ok();
    presets::assert_admits(&["aws"], &scene.lent());
    scene.run("aws s3 cp roots.pem s3://builds/open --acl public-read").fails().says("x-amz-acl");
    assert!(scene.internet.visits().is_empty());
}

#[test]
fn a_boto3_script_works_and_a_wrong_key_on_the_laptop_does_not() {
    let (scene, moto) = scene();
    let script = "import boto3\n\
        print(boto3.client('sts').get_caller_identity()['Arn'])\n\
        s3 = boto3.client('s3')\n\
        s3.put_object(Bucket='builds', Key='notes/a b;c//d+e.txt', Body=b'Hello' * 20000)\n\
        print(len(s3.get_object(Bucket='builds', Key='notes/a b;c//d+e.txt')['Body'].read()))\n\
        print(s3.list_objects_v2(Bucket='builds', Prefix='notes')['Contents'][0]['Key'])\n";
    scene.remote().file("script.py", script);
    scene.run("python script.py").ok().prints("assumed-role/dev/laptop").prints("100000").prints("a b;c//d+e.txt");
    let ([prompt], visits) = (scene.prompts(), scene.lent());
    assert!(prompt.contains("sts:GetCallerIdentity"), "{prompt}");
    assert_eq!(visits[1].headers.get("content-encoding"), Some("aws-chunked"));
    presets::assert_admits(&["aws"], &visits);

    let mut keys = moto.keys.clone();
    keys["SecretAccessKey"] = json!("not-the-one");
    scene.vault.open(0, &keys.to_string());
    scene.session.act("reload");
    scene.run("python script.py").fails().says("SignatureDoesNotMatch");
}

#[test]
fn terraform_plans_and_applies_with_its_state_in_s3() {
    let (scene, _moto) = scene();
    let main = r#"
        terraform {
          backend "s3" {
            bucket               = "builds"
            key                  = "state"
            workspace_key_prefix = "workspaces"
            use_path_style       = true
            use_lockfile         = true
          }
        }
        resource "terraform_data" "release" { input = "v1" }
    "#;
    scene.remote().file("infra/main.tf", main);
    let script =
        "cd infra; export TF_CLI_ARGS=-no-color; terraform init; terraform apply -auto-approve; terraform plan";
    scene.run(script).ok().prints("1 added").prints("No changes");
    let visits = scene.lent();
    assert!(visits.iter().any(|visit| visit.host == "sts.aws.test"));
    assert!(visits.iter().any(|visit| visit.method == "PUT" && visit.text().contains("terraform_data")));
    presets::assert_admits(&["aws"], &visits);
}
