//! Services through `lend allow`, `explain`, `rules` and `init`. Nothing is sent anywhere.

use lend_tests::*;

use crate::{POLICY, explain, words};

const TOKEN: &str = "made-up-token";

fn with_reader() -> World {
    let world = World::new();
    world.policy(json!({"secret_reader": which("false")}));
    world
}

fn allow(world: &World, line: &str) -> Output {
    world.lend(&["allow"]).args(words(line)).run()
}

/// `request` is a method, a URL with no scheme and perhaps a body.
#[track_caller]
fn outcome(world: &World, request: &str) -> &'static str {
    let mut parts = request.splitn(3, ' ');
    let (method, url) = (parts.next().unwrap(), format!("https://{}", parts.next().unwrap()));
    let body = parts.next().map(|body| world.file("body", body));
    let body = body.iter().flat_map(|file| ["--body", utf8(file)]);
    let answer = explain(world, &["--method", method, "--url", &url].into_iter().chain(body).collect::<Vec<_>>());
    match (answer["approval"].as_str(), answer["lease"].is_object()) {
        (Some("auto"), true) if answer["allowed"] == true => "leased",
        (Some("auto"), false) if answer["allowed"] == true => "asks",
        (Some("deny"), _) => "denied",
        _ if answer["refusal"] == "not-allowed" => "not lent",
        _ => panic!("{request}: {answer}"),
    }
}

#[test]
fn a_preset_leases_reads_asks_for_writes_and_denies_what_gives_a_credential() {
    let world = with_reader();
    for preset in ["github", "gitlab", "npm --scope acme", "pypi", "aws"] {
        assert!(!allow(&world, &format!("--secret t --service {preset}")).ok().stdout.contains("Warning"));
    }
    for (request, expected) in [
        ("GET api.github.com/repos/a/b/contents/src/keys", "leased"),
        (r#"POST api.github.com/graphql {"query": "{ viewer { login } }"}"#, "leased"),
        (r#"POST api.github.com/graphql {"query": "mutation { addStar }"}"#, "asks"),
        ("POST uploads.github.com/repos/a/b/releases/1/assets?name=f", "asks"),
        ("POST api.github.com/repos/a/b/actions/runners/registration-token", "denied"),
        ("POST api.github.com/repositories/1/Keys/", "denied"),
        ("POST api.github.com/user/ssh_signing_keys", "denied"),
        ("GET github.com/a/b.git/info/refs?service=git-upload-pack", "leased"),
        ("GET github.com/settings/tokens", "not lent"),
        ("GET gitlab.com/api/v4/projects/a%2Fb/repository/files/lib%2Fauth_tokens.rb", "leased"),
        ("POST gitlab.com/api/v4/projects/1/merge_requests", "asks"),
        ("POST gitlab.com/api/v4/projects/a%2Fb%2Fc/access_tokens.json", "denied"),
        ("POST gitlab.com/api/v4/personal_access_tokens/self/rotate", "denied"),
        ("GET gitlab.com/api/v4/groups/1/variables", "denied"),
        ("POST gitlab.com/api/graphql", "not lent"),
        ("GET registry.npmjs.org/@acme%2fkit", "leased"),
        ("GET registry.npmjs.org/@acme/kit/-/kit-1.0.0.tgz", "leased"),
        ("GET registry.npmjs.org/@acme-other%2fkit", "not lent"),
        ("POST registry.npmjs.org/-/npm/v1/security/advisories/bulk", "not lent"),
        ("PUT registry.npmjs.org/kit", "asks"),
        ("PUT registry.npmjs.org/-/user/org.couchdb.user:me", "denied"),
        ("POST upload.pypi.org/legacy/", "asks"),
        ("GET pypi.org/simple/pip/", "not lent"),
        ("POST sts.amazonaws.com/ Action=GetCallerIdentity\n", "leased"),
        ("POST sts.amazonaws.com/ Action=GetSessionToken", "denied"),
        ("POST iam.amazonaws.com/ Action=CreateAccessKey", "denied"),
        ("POST ec2.eu-west-1.amazonaws.com/ Action=RunInstances", "asks"),
        ("GET b.s3.amazonaws.com/?versioning", "leased"),
        ("PUT b.s3.amazonaws.com/key", "asks"),
        ("POST codeartifact.us-east-1.amazonaws.com/v1/authorization-token?domain=d", "denied"),
    ] {
        assert_eq!(outcome(&world, request), expected, "{request}");
    }
    let secret = "--method POST --url https://secretsmanager.us-east-1.amazonaws.com/ --header \
        X-Amz-Target:secretsmanager.GetSecretValue --header Content-Type:application/x-amz-json-1.1";
    assert_eq!(explain(&world, &words(secret))["approval"], "deny");
    let push = |name| explain(&world, &["--url", "https://github.com/a/b.git", "--ref", name]);
    assert_eq!((&push("main")["approval"], &push("main")["lease"]), (&json!("auto"), &Value::Null));
    assert_eq!(push(":main")["allowed"], false);
}

#[test]
fn a_preset_asks_as_strictly_as_the_default_and_never_less_than_a_prompt() {
    for (default, flags, expected) in
        [("none", "", "auto"), ("biometric", "", "biometric"), ("auto", "--approval prompt ", "prompt")]
    {
        let world = World::new();
        world.policy(json!({"secret_reader": which("false"), "default_approval": default}));
        allow(&world, &format!("{flags}--secret t --service github")).ok();
        for method in ["GET", "PUT"] {
            let answer = explain(&world, &["--url", "https://api.github.com/user", "--method", method]);
            assert_eq!(answer["approval"], expected);
        }
    }
}

#[test]
fn init_lends_the_logins_that_tools_have_and_writes_none_of_them() {
    let world = World::new();
    world.script("glab", "echo");
    world.script("aws", "echo no keys; exit 253");
    world.file(".config/gh/hosts.yml", format!("github.com:\n  user: me\n  oauth_token: {TOKEN}\n"));
    let registry = "//registry.npmjs.org/:_authToken";
    world.file(".npmrc", format!("; {registry}=old\r\n//other.test/:_authToken=no\r\n{registry} = \"{TOKEN}\"\r\n"));
    world.file(".pypirc", format!("[testpypi]\npassword = no\n[pypi]\n  password: {TOKEN}\n[z]\npassword = no\n"));
    let output = world.lend(&["init"]).run().ok().prints("Services: github, npm, pypi,");
    let text = world.read(POLICY);
    assert!(!text.contains(TOKEN) && !output.stdout.contains(TOKEN));

    let commands = text.split(r#"{"run": "#).skip(1).map(|rest| rest.split_once("]}").unwrap().0.to_owned() + "]");
    let printed = commands.map(|command| {
        let command: Vec<String> = serde_json::from_str(&command).unwrap();
        world.command(&command[0], &[]).args(&command[1..]).run().ok().stdout
    });
    assert_eq!(printed.collect::<Vec<_>>(), vec![format!("{TOKEN}\n"); 4]);
    allow(&world, "--service github").ok().prints("already lends github");
    assert_eq!(world.read(POLICY), text);
    assert_eq!(outcome(&world, "GET registry.npmjs.org/@acme%2fkit"), "not lent");
    allow(&world, "--service npm --scope @acme").ok();
    assert_eq!(outcome(&world, "GET registry.npmjs.org/@acme%2fkit"), "leased");
}

#[test]
fn any_other_api_takes_one_line_and_keeps_the_file_as_it_was() {
    let world = World::new();
    world.script("op", "exit 1");
    world.policy("// Mine.\r\n{\r\n\t\"commands\": [] // none yet\r\n}\r\n");
    let hint = explain(&world, &words("--url https://api.example.test/v1/a?b=c"))["hint"].to_string();
    assert!(hint.contains("lend allow --url https://api.example.test/v1/a --method GET --secret REF"), "{hint}");

    allow(&world, "--url https://api.example.test/v1/** --method get --lease 5m --secret op://V/I/f").ok().prints("op");
    allow(&world, "--url https://API.example.test/v1/notes --method POST,PUT --secret op://V/I/f").ok();
    allow(&world, "--url https://api.example.test/v1/keys/** --approval deny").ok();
    allow(&world, "--url https://api.example.test/a/b.git --git push --ref agent/**").ok();
    allow(&world, "--url https://api.example.test/v1/x --method GET").ok().prints("rules[0] comes first");
    let requests = ["GET /v1/a", "PUT /v1/notes", "DELETE /v1/notes", "GET /v1/keys"];
    let outcomes = requests.map(|request| outcome(&world, &request.replace(' ', " api.example.test")));
    assert_eq!(outcomes, ["leased", "asks", "not lent", "denied"]);
    let pushes = |name| explain(&world, &["--url", "https://api.example.test/a/b", "--ref", name])["allowed"] == true;
    assert!(pushes("agent/fix") && !pushes("main"));

    let text = world.read(POLICY);
    assert!(text.starts_with("// Mine.\r\n{\r\n") && text.contains("// none yet\r\n"), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn a_service_that_cannot_be_added_says_why_and_changes_nothing() {
    let world = with_reader();
    allow(&world, "--service pypi --secret t").ok();
    let (before, pasted) = (world.read(POLICY), format!("ghp_{}", "x".repeat(36)));
    for (line, code, cause) in [
        ("--service github", 1, "gh auth login"),
        ("--service pypi --secret other", 1, "already lends pypi"),
        ("--service gitea", 2, "github, gitlab, npm, pypi, aws"),
        ("--service github --secret t --scope @a", 2, "--service npm"),
        (&format!("--service github --secret {pasted}"), 2, "the token itself"),
        (r#"--service github --secret {"run":["gh"]}"#, 1, "whole path"),
        ("--url http://a.test/ --secret t", 2, "https://"),
        ("--url https://a.test/a/../b --secret t", 2, ". or .."),
        ("--url https://a.test/**", 1, "--secret REF"),
        ("--url https://upload.pypi.org/** --secret other", 1, "Leave out --secret"),
        ("--url https://a.test/** --secret t --header Host", 1, "another use"),
        ("--url https://a.test/** --secret t --method TRACE", 2, "never lent"),
    ] {
        let output = allow(&world, line).exits(code).says(cause);
        assert!(!output.stderr.contains(&pasted));
        assert_eq!(world.read(POLICY), before);
    }
}

#[test]
fn a_remote_lists_the_services_with_no_reference_or_denial() {
    let world = with_reader();
    allow(&world, "--url https://a.test/acme/api --git push --ref agent/* --secret vault-item").ok();
    allow(&world, "--url https://a.test/hidden --approval deny").ok();
    let daemon = Daemon::start(&world, &[]);
    let listed = daemon.lend(&["rules"]).run().ok().prints("lend use --").prints("a-test, at a.test");
    listed.prints("git push /acme/api  (asks the person)\n        Refs: only refs/heads/agent/*");
    let limits = ["Refs: only refs/heads/agent/*", "Lists the refs first, without asking", "Deletes no ref"];
    assert_eq!(
        daemon.lend(&["rules", "--json"]).run().ok().json()["services"],
        json!([{"name": "a-test", "hosts": ["a.test"],
            "rules": [{"requests": "git push /acme/api", "limits": limits, "asks": true}]}])
    );
}

#[test]
fn a_command_that_prints_a_credential_is_never_suggested_and_always_warned_of() {
    let world = World::new();
    world.policy(json!({"history": {"log_arguments": true}}));
    let daemon = Daemon::start(&world, &[]);
    let refusal = daemon.exec(&words("gh auth token")).run().exits(125).stderr;
    let history = world.lend(&["history"]).run().ok().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for advice in [refusal, history, explain(&world, &words("-- gh auth token"))["hint"].to_string()] {
        assert!(advice.contains("lend allow --service github") && !advice.contains("-- gh"), "{advice}");
    }
    assert!(!allow(&world, "-- gh pr view").ok().stdout.contains("Warning"));
    allow(&world, "-- gh auth").ok().prints("Warning: commands[1] admits `gh auth token`");
    let report = world.lend(&["doctor"]).run().prints("`gh auth token`").stdout;
    assert!(!report.contains("no rule is known to be risky"));
}
