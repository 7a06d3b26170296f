"""`--account` and `--prices` on the command line, and the report that `eval` adds for them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.console import Console

from casework.cli import eval as eval_command
from casework.cli.options import add_setting_flag, find_policy, make_env
from casework.cli.results import print_results
from casework.render.terminal import as_renderable
from casework.storage.files import unused
from cloudsense.report.table import CAVEAT, report, report_panel, write_report

COMMANDS = ("train", "eval", "play", "serve")
DECISIONS_PER_POLICY = 250_000  # a large account gets fewer episodes by default
FEWEST_EPISODES = 20


def add_flags(command: str, parser: ArgumentParser) -> None:
    if command in COMMANDS:
        add_setting_flag(parser, "account", "FILE", "your own inventory, in CSV or JSON")
        add_setting_flag(parser, "prices", "FILE", "a CSV file that adds or overrides prices")
    if command == "eval":
        parser.add_argument(
            "--report",
            type=Path,
            metavar="FILE",
            help="with --account, the CSV report by resource (default: a new file in runs/)",
        )
        parser.set_defaults(run=evaluate_account)


def evaluate_account(args: Namespace) -> None:
    if "account" not in dict(args.settings) or args.model or args.save_dataset:
        if args.report:
            raise ValueError("--report needs --account, and a baseline or a saved model to play.")
        return eval_command.run(args)
    if args.report and args.report.exists():
        raise ValueError(f"{args.report} exists already. Choose another --report.")
    chosen_episodes = args.episodes
    eval_command.settle_flags(args)
    env = make_env(args, args.view)
    account = env.get_wrapper_attr("task").account
    affordable = max(DECISIONS_PER_POLICY // len(account), FEWEST_EPISODES)
    episodes = chosen_episodes or min(args.episodes, affordable)
    seeds = range(args.seed, args.seed + episodes)
    names = args.policy or eval_command.STANDARD_BASELINES
    policies = {name: find_policy(env, name) for name in names}
    path = args.report or Path("runs", f"{account.path.stem}-report.csv")
    path.parent.mkdir(parents=True, exist_ok=True)

    results, reports = {}, {}
    for name, policy in policies.items():
        if args.policy or name == "reference":
            results[name], reports[name] = report(env, policy, seeds)
        else:
            results[name] = eval_command.score(env, policy, seeds)
    print_results(f"{account.path}, {len(account):,} resources, {episodes:,} episodes", results)
    console = Console(width=max(Console().width, 120))
    for name, lines in reports.items():
        console.print("", as_renderable(report_panel(name, lines, episodes)))
    path = unused(path)
    write_report(path, reports, episodes)
    return print(f"{CAVEAT}\nSaved {path}")
