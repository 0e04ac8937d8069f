"""Serves moto with signature checks on, and prints its port and the only keys that it accepts."""

import json
import sys

import boto3
from moto import settings
from moto.server import ThreadedMotoServer

server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
port = server.get_host_and_port()[1]


def client(service):
    return boto3.Session("setup", "setup", region_name="us-east-1").client(service, endpoint_url=f"http://127.0.0.1:{port}")


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


iam = client("iam")
trust = policy(Action="sts:AssumeRole", Principal={"AWS": "*"})
role = iam.create_role(RoleName="dev", AssumeRolePolicyDocument=trust)["Role"]
iam.put_role_policy(RoleName="dev", PolicyName="all", PolicyDocument=policy(Action="*", Resource="*"))
keys = client("sts").assume_role(RoleArn=role["Arn"], RoleSessionName="laptop")["Credentials"]
client("s3").create_bucket(Bucket="builds")
settings.INITIAL_NO_AUTH_ACTION_COUNT = 0

print(json.dumps({"port": port, "keys": {"Version": 1, **keys, "Expiration": keys["Expiration"].isoformat()}}), flush=True)
sys.stdin.read()
