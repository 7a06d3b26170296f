"""From the AWS CLI's own replies, as `moto` makes them in this process, to a report."""

import csv
import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import gymnasium as gym
import pytest
from pytest import approx

from casework.cli import main
from cloudsense import AccountError, load_account
from cloudsense.prices import all_ec2_types
from tests.test_cloudsense.helpers import EXAMPLE, HOURS, TEXT, action, started

END = datetime(2026, 3, 16, tzinfo=UTC)
TYPES = [
    "m5.2xlarge",
    "t2.micro",
    "m6a.large",
    "m5.8xlarge",
    "m7g.xlarge",
    "m5d.2xlarge",
    "g4dn.xlarge",
]
PEAKS = {"idle": 2.0, "light": 15.0, "busy": 85.0}


def save(folder, name, reply):
    reply.pop("ResponseMetadata", None)
    (folder / f"{name}.json").write_text(json.dumps(reply, default=datetime.isoformat))


def make_account(client, folder):
    ec2, rds, elb, watch = map(client, ("ec2", "rds", "elbv2", "cloudwatch"))
    image = next(
        each for each in ec2.describe_images()["Images"] if each["Name"].startswith("ubuntu")
    )["ImageId"]
    for size in TYPES:
        hosts = ec2.run_instances(ImageId=image, InstanceType=size, MinCount=18, MaxCount=18)
        ids = [host["InstanceId"] for host in hosts["Instances"]]
        for host, name in zip(ids, [*PEAKS, "stopped", "gone", "unmeasured"], strict=False):
            ec2.create_tags(Resources=[host], Tags=[{"Key": "Name", "Value": f"{name} {size}"}])
            if name in PEAKS:
                save(folder, f"cpu-{host}", cpu_reply(watch, host, PEAKS[name]))
        ec2.stop_instances(InstanceIds=ids[3:4])
        ec2.terminate_instances(InstanceIds=ids[4:5])
    for _ in range(40):
        ec2.create_volume(AvailabilityZone="us-east-1a", Size=500, VolumeType="gp3")
    addresses = [ec2.allocate_address()["AllocationId"] for _ in range(16)]
    ec2.associate_address(AllocationId=addresses[0], InstanceId=ids[2])
    subnets = [subnet["SubnetId"] for subnet in ec2.describe_subnets()["Subnets"][:2]]
    ec2.create_nat_gateway(SubnetId=subnets[0], AllocationId=addresses[1])
    elb.create_load_balancer(Name="shop", Subnets=subnets)
    for name, size, engine in [
        ("shop", "db.m5.large", "postgres"),
        ("small", "db.t4g.medium", "mysql"),
        ("erp", "db.m5.large", "oracle-ee"),
    ]:
        rds.create_db_instance(
            DBInstanceIdentifier=name, DBInstanceClass=size, Engine=engine, AllocatedStorage=100
        )
    rds.create_db_instance_read_replica(
        DBInstanceIdentifier="shop-copy", SourceDBInstanceIdentifier="shop"
    )
    for kind in ("instances", "volumes", "addresses", "nat_gateways"):
        save(folder, kind, getattr(ec2, f"describe_{kind}")())
    save(folder, "databases", rds.describe_db_instances())
    save(folder, "balancers", elb.describe_load_balancers())


def cpu_reply(watch, host, peak):
    metric = {"MetricName": "CPUUtilization", "Dimensions": [{"Name": "InstanceId", "Value": host}]}
    times = [END - timedelta(hours=hours) for hours in range(1, 14 * 24, 12)]
    watch.put_metric_data(
        Namespace="EC2", MetricData=[metric | {"Timestamp": at, "Value": peak} for at in times]
    )
    return watch.get_metric_statistics(
        Namespace="EC2",
        StartTime=END - timedelta(14),
        EndTime=END,
        Period=3600,
        Statistics=["Average", "Maximum"],
        **metric,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import boto3
    from moto import mock_aws

    folder = tmp_path_factory.mktemp("aws")
    with mock_aws():
        make_account(lambda name: boto3.client(name, region_name="us-east-1"), folder)
    return folder


def report_of(*paths, to):
    flags = [word for path in paths for word in ("--account", str(path))]
    words = ["eval", "cloudsense", *flags, "--episodes", "5", "--policy", "reference"]
    assert main([*words, "--report", str(to)]) == 0
    with to.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_a_mixed_account_gets_the_advice_that_its_facts_support(folder, tmp_path):
    lines = report_of(folder, to=tmp_path / "report.csv")
    by_name = {
        line["name"] or line["resource_id"]: line
        for line in lines
        if line["resource_type"] != "load_balancer"
    }
    assert len(lines) >= 300 and not any(name.startswith("gone") for name in by_name)
    expected = {
        "idle m5.2xlarge": "terminate",
        "idle t2.micro": "terminate",
        "idle g4dn.xlarge": "needs data",
        "light m5.2xlarge": "resize to r5.xlarge",  # as much memory, since none was measured
        "light m5.8xlarge": "resize to r5.4xlarge",
        "light m7g.xlarge": "resize to r6g.large",
        "light m5d.2xlarge": "needs data",
        "busy m6a.large": "needs data",  # a size with less memory is cheaper
        "busy t2.micro": "keep",
        "unmeasured m5.2xlarge": "needs data",
        "stopped m5.2xlarge": "left alone",
        "small": "left alone",
        "erp": "left alone",
        "shop-copy": "needs data",
    }
    assert {name: by_name[name]["advice"] for name in expected} == expected
    assert float(by_name["idle t2.micro"]["saving"]) == approx(0.0116 * HOURS)
    assert "CPUUtilization" in by_name["unmeasured m5.2xlarge"]["reason"]
    counts = Counter(line["advice"] for line in lines)
    assert (counts["snapshot and delete"], counts["release"]) == (40, 14)
    assert all(line["ask_first"] for line in lines if float(line["saving"]))
    assert any(float(line["simulated_risk_without_asking"] or 0) for line in lines)
    account = load_account(folder)
    copy = next(item for item in account.listings if item.resource_id == "shop-copy")
    assert [account.listings[row].resource_id for row in copy.dependencies] == ["shop"]


def shuffled(value, draw):
    if isinstance(value, dict):
        return {key: shuffled(inner, draw) for key, inner in value.items()}
    if isinstance(value, list):
        return [shuffled(inner, draw) for inner in draw.sample(value, len(value))]
    return value


@pytest.mark.slow
def test_shuffling_the_replies_and_their_files_changes_no_line(folder, tmp_path):
    draw, files = random.Random(0), []
    for path in folder.iterdir():
        files.append(tmp_path / path.name)
        files[-1].write_text(json.dumps(shuffled(json.loads(path.read_text()), draw)))
    draw.shuffle(files)
    assert report_of(*files, to=tmp_path / "a.csv") == report_of(folder, to=tmp_path / "b.csv")


def test_reversing_a_sheet_changes_no_line(tmp_path):
    header, *rows = EXAMPLE.read_text().splitlines()
    (tmp_path / "render-cpu.csv").write_bytes(EXAMPLE.with_name("render-cpu.csv").read_bytes())
    (tmp_path / "reversed.csv").write_text("\n".join([header, *reversed(rows)]))
    lines = report_of(EXAMPLE, to=tmp_path / "a.out")
    assert lines == report_of(tmp_path / "reversed.csv", to=tmp_path / "b.out")


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        (tmp_path / "sheet.csv").write_text("\n".join(lines))
        return tmp_path / "sheet.csv"

    return write


def test_obvious_headers_are_taken_and_the_others_named(sheet):
    header = (
        "resource_id,resource_type,instance_type,nodes,critical,depends_on,monthly_cost_usd,Owner"
    )
    account = load_account(sheet(header, "web,ec2,m5.xlarge,4,yes,ip,561,Ann", "ip,eip"))
    web = account.resources[0]
    assert (web.node_count, web.is_critical, web.monthly_cost, web.dependencies) == (
        4,
        True,
        561,
        ("ip",),
    )
    assert account.notes == ("sheet.csv: these columns were not used: 'Owner'.",)


def test_advice_follows_state_region_and_what_cannot_be_modelled(sheet, tmp_path):
    path = sheet(
        "resource_id,resource_type,instance_type,size_gb,state,region,max_cpu,memory_percent,depends_on",
        "off,ec2,m5.large,,stopped",
        "odd,ec2,m5.large,,hibernated",
        "loose,ebs,,100,available,eu-west-1",
        "fn,lambda,,,,,,,quiet",
        "quiet,ec2,m5.xlarge,,running,,1,5",
        "disk,ec2,m5d.4xlarge,,running,,20,20",
    )
    lines = {line["resource_id"]: line for line in report_of(path, to=tmp_path / "report.out")}
    assert {name: line["advice"] for name, line in lines.items()} == {
        "off": "left alone",
        "odd": "left alone",
        "fn": "left alone",
        "loose": "snapshot and delete",
        "quiet": "resize to t3.micro",  # and not removed, since the function needs it
        "disk": "resize to m5d.xlarge",
    }
    assert "eu-west-1, but the prices are those of us-east-1" in lines["loose"]["reason"]
    episode = started(account=path)
    episode.step(action("rightsize_resource", "disk", instance_type="m5.large"))
    assert "local disk" in episode.error


def test_every_ec2_type_is_priced(sheet):
    types = all_ec2_types()
    rows = [f"h{number},ec2,{row.sku}" for number, row in enumerate(types)]
    resources = started(
        account=sheet("resource_id,resource_type,instance_type", *rows)
    ).observation.resources
    assert len(resources) == 1334
    assert [item.monthly_cost for item in resources] == approx(
        [row.usd * HOURS for row in types], abs=0.006
    )


@pytest.mark.parametrize(
    ("label", "minutes", "days", "advice"),
    [
        ("i-1 CPUUtilization Maximum", 60, 14, "terminate"),
        ("i-1 CPUUtilization", 5, 14, "terminate"),
        ("i-1 CPUUtilization", 60, 14, "needs data"),  # hourly averages hide the peaks
        ("i-1 CPUUtilization Maximum", 60, 2, "needs data"),
        ("i-12 CPUUtilization Maximum", 60, 14, "needs data"),
    ],
)
def test_metric_data_counts_only_if_it_shows_this_resources_peaks(
    sheet, tmp_path, label, minutes, days, advice
):
    times = [END - timedelta(minutes=back) for back in range(0, days * 1440, minutes)]
    result = {"Id": "m1", "Label": label, "Timestamps": times, "Values": [1.0] * len(times)}
    save(tmp_path, "metrics", {"MetricDataResults": [result]})
    sheet("resource_id,resource_type,instance_type", "i-1,ec2,m5.large")
    assert report_of(tmp_path, to=tmp_path / "report.out")[0]["advice"] == advice
    assert bool(load_account(tmp_path).notes) == label.startswith("i-12")


def test_what_is_drawn_is_marked_wherever_it_is_shown(sheet):
    path = sheet(
        "resource_id,resource_type,instance_type,cpu_percent", "a,ec2,m5.large,10", "b,eip"
    )
    env = gym.make(TEXT, account=path)
    prompt, _ = env.reset(seed=0)
    simulated = env.unwrapped.observation.resources[0].simulated
    assert {"tags", "memory_percent", "cpu_peak_percent", "findings"} <= set(simulated)
    assert "cpu_percent" not in simulated and f"simulated: {' '.join(simulated)}" in prompt
    assert "simulated answer" in env.step(action("request_more_info", "a"))[0]


def test_a_reply_that_was_cut_down_names_what_is_missing(tmp_path):
    save(tmp_path, "volumes", {"Volumes": [{"VolumeId": "vol-1"}]})
    with pytest.raises(AccountError, match="'Size' is missing"):
        load_account(tmp_path)
