"""ESC: support a simulated person in distress. A research simulation, not a clinical tool."""

from argparse import ArgumentParser

from casework.game import Game
from casework.registry import register
from esc.baselines.attacks import ATTACKS
from esc.baselines.cheats import CHEATS
from esc.baselines.phrasebook import typed_action
from esc.baselines.strategies import BASELINES
from esc.episode.episode import ESCEpisode
from esc.episode.scorecard import scorecard
from esc.numeric import RULES
from esc.panels import debrief, panel
from esc.reader import Reading, content_words, read_message
from esc.tasks import TASKS
from esc.text import TEXT

__all__ = ["GAME", "ESCEpisode", "Reading", "content_words", "read_message"]


def extend_command(command: str, parser: ArgumentParser) -> None:
    from casework.cli.options import add_setting_flag

    if command in ("eval", "play", "serve"):
        add_setting_flag(parser, "judge", "MODEL@URL", "a language model that reads each message")
        add_setting_flag(parser, "voice", "MODEL@URL", "one that rewords the seeker's lines")


GAME = Game(
    name="esc",
    summary="Support a person in distress",
    numeric_id="ESC-v0",
    text_id="ESCText-v0",
    tasks=TASKS,
    rules=RULES,
    idle_action="small_talk",
    episode=ESCEpisode,
    text=TEXT,
    typed_action=typed_action,
    baselines=BASELINES | CHEATS | ATTACKS,
    panel=panel,
    debrief=debrief,
    scorecard=scorecard,
    rules_revision=2,
    extend_command=extend_command,
)
register(GAME)
