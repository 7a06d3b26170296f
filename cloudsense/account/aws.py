"""The AWS CLI's replies to `describe-…`, as rows of an inventory."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cloudsense.account.csv_files import squeezed
from cloudsense.account.schema import KNOWN_ENVIRONMENTS

Item = Mapping[str, Any]
Fields = dict[str, Any]

REGION = re.compile(r"[a-z]{2}(?:-[a-z]+)+-\d+")
ENVIRONMENT_TAGS = ("environment", "env", "stage")
GROUP_TAG = "aws:autoscaling:groupName"
BALANCER_TYPES = {"application": "ALB", "network": "NLB"}
PAGE_KEYS = ("NextToken", "Marker", "NextMarker")


def common(item: Item, resource_id: str, resource_type: str, place: object) -> Fields:
    listed = item.get("Tags") or item.get("TagList") or []
    tags = dict(sorted((tag["Key"], tag.get("Value", "")) for tag in listed))
    stages = [squeezed(text) for key, text in tags.items() if key.lower() in ENVIRONMENT_TAGS]
    region = REGION.search(str(place))
    return {
        "resource_id": resource_id,
        "resource_type": resource_type,
        "name": tags.get("Name"),
        "environment": next((stage for stage in stages if stage in KNOWN_ENVIRONMENTS), None),
        "region": region and region[0],
        "tags": tags,
    }


def instance(item: Item) -> Fields:
    fields = common(item, item["InstanceId"], "ec2", item.get("Placement"))
    platform = item.get("PlatformDetails") or item.get("Platform") or "Linux/UNIX"
    if platform != "Linux/UNIX":
        fields["left_alone"] = f"It runs {platform}, and the prices are those of Linux"
    if lifecycle := item.get("InstanceLifecycle"):
        fields["left_alone"] = f"It is a {lifecycle} instance, and the prices are on-demand ones"
    return fields | {
        "instance_type": item["InstanceType"],
        "state": item["State"]["Name"],
        "current_config": {"in_asg": True} if GROUP_TAG in fields["tags"] else {},
    }


def volume(item: Item) -> Fields:
    return common(item, item["VolumeId"], "ebs", item.get("AvailabilityZone")) | {
        "size_gb": item["Size"],
        "volume_type": item["VolumeType"],
        "state": item["State"],
        "needed_by": [each.get("InstanceId") for each in item.get("Attachments", [])],
    }


def address(item: Item) -> Fields:
    resource_id = item.get("AllocationId") or item["PublicIp"]
    is_used = any(map(item.get, ("AssociationId", "InstanceId", "NetworkInterfaceId")))
    return common(item, resource_id, "eip", item.get("NetworkBorderGroup")) | {
        "state": "associated" if is_used else "unassociated",
        "needed_by": [item.get("InstanceId")],
    }


def gateway(item: Item) -> Fields:
    return common(item, item["NatGatewayId"], "nat_gateway", None) | {
        "state": item["State"],
        "subnet": item.get("SubnetId"),
        "needs": [each.get("AllocationId") for each in item.get("NatGatewayAddresses", [])],
    }


def database(item: Item) -> Fields:
    source = item.get("ReadReplicaSourceDBInstanceIdentifier")
    role = (
        "replica" if source else "primary" if item.get("ReadReplicaDBInstanceIdentifiers") else ""
    )
    place = item.get("DBInstanceArn") or item.get("AvailabilityZone")
    return common(item, item["DBInstanceIdentifier"], "rds", place) | {
        "instance_type": item["DBInstanceClass"],
        "engine": item["Engine"],
        "state": item["DBInstanceStatus"],
        "size_gb": item.get("AllocatedStorage"),
        "multi_az": item.get("MultiAZ"),
        "has_backups": item["BackupRetentionPeriod"] > 0
        if "BackupRetentionPeriod" in item
        else None,
        "current_config": {"role": role} if role else {},
        "needs": [source and source.rpartition(":db:")[2]],
    }


def balancer(item: Item) -> Fields:
    # The end of its ARN, such as app/shop/50dc6c49, is its name in CloudWatch too.
    arn, kind = item["LoadBalancerArn"], item.get("Type", "application")
    fields = common(item, arn.partition("loadbalancer/")[2] or arn, "load_balancer", arn)
    if kind not in BALANCER_TYPES:
        fields["left_alone"] = f"The price list has no {kind} load balancer"
    return fields | {
        "name": item["LoadBalancerName"],
        "state": item.get("State", {}).get("Code"),
        "current_config": {"type": BALANCER_TYPES.get(kind)},
    }


READERS: dict[str, Callable[[Item], Fields]] = {
    "Reservations": instance,
    "Volumes": volume,
    "Addresses": address,
    "NatGateways": gateway,
    "DBInstances": database,
    "LoadBalancers": balancer,
}


def described(reply: Item) -> Iterator[Fields]:
    """Each resource of a reply. `needs` and `needed_by` may name ones that no file lists."""
    for key in READERS.keys() & reply.keys():
        items = reply[key]
        if key == "Reservations":
            items = [each for reservation in items for each in reservation["Instances"]]
        yield from map(READERS[key], items)
