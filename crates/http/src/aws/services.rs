//! The services that Lend knows: the start of each one's host name, and after `=` its signing name if that differs.
//! Those that exist to hand out credentials, and those whose hosts run a customer's code, are left out.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Protocol {
    S3,
    /// By method and path.
    Rest,
    /// By the `Action` of a form.
    Query,
    /// By `X-Amz-Target`.
    Json,
    QueryOrJson,
}

const QUERY: &str = "autoscaling cloudformation cloudsearch ec2 elasticache elasticbeanstalk elasticloadbalancing \
    email=ses iam rds redshift sns sts";

const JSON: &str = "acm acm-pca aoss api.ecr=ecr api.ecr-public=ecr-public api.pricing=pricing \
    api.sagemaker=sagemaker application-autoscaling apprunner budgets cassandra ce cloudcontrolapi cloudtrail \
    codebuild codecommit codeconnections codedeploy codepipeline cognito-idp comprehend config datasync dax \
    directconnect dms ds dynamodb ecs elasticmapreduce events firehose fms fsx globalaccelerator glue health \
    identitystore kendra kinesis kinesisanalytics kms lightsail logs memory-db=memorydb network-firewall \
    organizations redshift-data redshift-serverless rekognition route53domains route53resolver secretsmanager \
    servicecatalog servicediscovery servicequotas shield ssm sso states storagegateway streams.dynamodb=dynamodb \
    support swf tagging textract transcribe transfer translate waf waf-regional wafv2 workspaces";

const REST: &str = "access-analyzer account airflow amplify apigateway appconfig appmesh appsync aps backup batch \
    bedrock bedrock-agent=bedrock bedrock-agent-runtime=bedrock bedrock-runtime=bedrock cloudfront codeartifact dlm \
    ebs eks elasticfilesystem emr-serverless es fis glacier grafana guardduty imagebuilder inspector2 kafka lambda \
    mediaconvert mq pipes polly ram rds-data resource-groups route53 runtime.sagemaker=sagemaker scheduler schemas \
    securityhub synthetics vpc-lattice xray";

/// The start of the host's name, the signing name and the protocol.
fn all() -> impl Iterator<Item = (&'static str, &'static str, Protocol)> {
    let lists = [
        ("s3", Protocol::S3),
        ("monitoring sqs", Protocol::QueryOrJson),
        (QUERY, Protocol::Query),
        (JSON, Protocol::Json),
        (REST, Protocol::Rest),
    ];
    lists.into_iter().flat_map(|(list, protocol)| {
        list.split(' ').map(move |entry| {
            let (prefix, name) = entry.split_once('=').unwrap_or((entry, entry));
            (prefix, name, protocol)
        })
    })
}

pub(super) fn by_prefix(wanted: &str) -> Option<(&'static str, Protocol)> {
    all().find(|(prefix, ..)| *prefix == wanted).map(|(_, name, protocol)| (name, protocol))
}

pub(super) fn protocol_of(wanted: &str) -> Option<Protocol> {
    all().find(|(_, name, _)| *name == wanted).map(|(.., protocol)| protocol)
}

/// Whether `prefix` is that of a service whose requests name an action.
pub fn has_actions(prefix: &str) -> bool {
    all().any(|(_, name, protocol)| action_prefix(name) == prefix && !matches!(protocol, Protocol::S3 | Protocol::Rest))
}

/// What IAM writes before an action's name.
pub(super) fn action_prefix(signing_name: &str) -> &str {
    match signing_name {
        "monitoring" => "cloudwatch",
        "tagging" => "tag",
        other => other,
    }
}
