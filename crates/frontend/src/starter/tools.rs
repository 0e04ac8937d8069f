//! The subcommands of well-known tools that only read, with the flags that keep their credentials on the laptop.
//! The files in `examples/` hold the same rules, and a test keeps the two alike.

pub(super) struct Tool {
    pub name: &'static str,
    /// Why flags are left out, for whoever edits the file.
    pub caution: &'static str,
    /// What every one of its rules admits.
    pub flags: &'static str,
    /// A prefix, and its own flags.
    pub rules: &'static [(&'static str, &'static str)],
}

pub(super) static TOOLS: [Tool; 3] = [
    Tool {
        name: "gh",
        caution: "Don't add --jq, which can print gh's environment, or --web.",
        flags: "--repo -R",
        rules: &[
            ("pr view", "--json --comments"),
            ("pr list", "--json --state --author --label --base --head --search --limit"),
            ("pr diff", "--name-only --patch"),
            ("pr checks", "--json --required"),
            ("issue view", "--json --comments"),
            ("issue list", "--json --state --author --assignee --label --search --limit"),
            ("run list", "--json --branch --workflow --limit"),
            ("run view", "--json --job --log --log-failed"),
        ],
    },
    Tool {
        name: "kubectl",
        caution: "Don't add --server, which redirects the token, or a bare -o, which can print any local file.",
        flags: "--namespace -n --selector -l",
        rules: &[
            ("get pods", KUBECTL_GET),
            ("get deployments", KUBECTL_GET),
            ("get services", KUBECTL_GET),
            ("get events", KUBECTL_GET),
            ("logs", "--container -c --previous --since --tail"),
        ],
    },
    Tool {
        name: "aws",
        caution: "Don't add --endpoint-url, --debug or a service's own options, which read local files as file://PATH.",
        flags: "--region --output --query",
        rules: &[
            ("sts get-caller-identity", ""),
            ("s3api list-buckets", ""),
            ("ec2 describe-instances", ""),
            ("cloudformation list-stacks", ""),
        ],
    },
];

const KUBECTL_GET: &str = "--all-namespaces -A --output=wide --output=json --output=yaml";
