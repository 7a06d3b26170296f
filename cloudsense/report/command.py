"""`--account` and `--prices` on the command line, and the report that `eval` adds for them."""

from argparse import Action, ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from casework.cli import eval as eval_command
from casework.cli.options import add_setting_flag, find_policy, make_env
from casework.cli.results import print_results
from casework.render.terminal import as_renderable
from casework.storage.files import unused
from cloudsense.report.table import CAVEAT, report, report_panel, write_report
from cloudsense.state import MOST_RESOURCES

COMMANDS = ("train", "eval", "play", "serve")
DECISIONS_PER_POLICY = 250_000  # a large account gets fewer episodes by default
FEWEST_EPISODES = 20
MOST_NOTES_SHOWN = 20


class AddAccountPath(Action):
    def __call__(self, parser: Any, args: Namespace, path: Any, option_string: Any = None) -> None:
        earlier = dict(args.settings).get("account", [])
        paths = [*earlier, path] if isinstance(earlier, list) else [earlier, path]
        others = [setting for setting in args.settings if setting[0] != "account"]
        args.settings = [*others, ("account", paths if paths[1:] else path)]


def add_flags(command: str, parser: ArgumentParser) -> None:
    if command in COMMANDS:
        parser.add_argument(
            "--account",
            dest="settings",
            metavar="PATH",
            action=AddAccountPath,
            default=[],
            help="your own inventory: a CSV or JSON file, or a folder. Repeat it for several",
        )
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
    account = make_env(args, args.view).get_wrapper_attr("task").account.in_id_order()
    args.settings = [*args.settings, ("account", account), ("prices", None)]
    env = make_env(args, args.view)
    # With a question for every resource, no line depends on the game's step limit.
    args.settings.append(
        (
            "spare_steps",
            min(len(account) * env.get_wrapper_attr("task").question_steps, MOST_RESOURCES),
        )
    )
    unhurried = make_env(args, args.view)
    affordable = max(DECISIONS_PER_POLICY // len(account), FEWEST_EPISODES)
    episodes = chosen_episodes or min(args.episodes, affordable)
    seeds = range(args.seed, args.seed + episodes)
    names = args.policy or eval_command.STANDARD_BASELINES
    policies = {name: find_policy(env, name) for name in names}
    path = args.report or Path("runs", f"{account.path.stem}-report.csv")
    path.parent.mkdir(parents=True, exist_ok=True)

    results = {name: eval_command.score(env, policy, seeds) for name, policy in policies.items()}
    reports = {
        name: report(unhurried, policies[name], seeds) for name in args.policy or ["reference"]
    }
    print_results(f"{account.path}, {len(account):,} resources, {episodes:,} episodes", results)
    panel = report_panel(next(iter(reports.values())))
    panel = replace(panel, lines=(*panel.lines, *account.notes[:MOST_NOTES_SHOWN]))
    Console(width=max(Console().width, 140)).print("", as_renderable(panel))
    if (more := len(account.notes) - MOST_NOTES_SHOWN) > 0:
        print(f"There are {more:,} more notes, in load_account(...).notes.")
    path = unused(path)
    write_report(path, reports, episodes)
    return print(f"{CAVEAT}\nSaved {path}")
