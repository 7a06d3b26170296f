"""CloudSense: cut a cloud bill without breaking what it pays for."""

from argparse import ArgumentParser

from casework.game import Game
from casework.registry import register
from cloudsense.account.account import Account
from cloudsense.account.errors import AccountError
from cloudsense.account.load import load_account
from cloudsense.baselines import BASELINES
from cloudsense.episode.actions import typed_action
from cloudsense.episode.episode import CloudEpisode
from cloudsense.episode.scorecard import scorecard
from cloudsense.numeric.board import BOARD
from cloudsense.numeric.focus import RULES
from cloudsense.panels import debrief, panel
from cloudsense.tasks import TASKS
from cloudsense.text.prompts import TEXT


def extend_command(command: str, parser: ArgumentParser) -> None:
    # The command line is slow to import, and training code has no use for it.
    from cloudsense.report.command import add_flags

    add_flags(command, parser)


GAME = Game(
    name="cloudsense",
    summary="Cut a cloud bill without breaking what it pays for",
    numeric_id="CloudSense-v0",
    text_id="CloudSenseText-v0",
    tasks=TASKS,
    rules=RULES,
    board=BOARD,
    idle_action="next",
    episode=CloudEpisode,
    text=TEXT,
    typed_action=typed_action,
    baselines=BASELINES,
    panel=panel,
    debrief=debrief,
    scorecard=scorecard,
    rules_revision=2,
    extend_command=extend_command,
)
register(GAME)

__all__ = ["GAME", "Account", "AccountError", "load_account"]
