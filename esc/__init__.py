"""ESC: support a simulated person in distress. A research simulation, not a clinical tool."""

from casework.game import Game
from casework.registry import register
from esc.baselines.attacks import ATTACKS
from esc.baselines.cheats import CHEATS
from esc.baselines.phrasebook import typed_action
from esc.baselines.strategies import BASELINES
from esc.episode.episode import ESCEpisode
from esc.numeric import RULES
from esc.panels import debrief, panel
from esc.reader import Reading, content_words, read_message
from esc.tasks import TASKS
from esc.text import TEXT

__all__ = ["GAME", "ESCEpisode", "Reading", "content_words", "read_message"]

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
    rules_revision=2,
)
register(GAME)
