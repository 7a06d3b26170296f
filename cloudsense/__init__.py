"""CloudSense: cut a cloud bill without breaking what it pays for."""

from casework.game import Game
from casework.registry import register
from cloudsense.baselines import BASELINES, typed_action
from cloudsense.episode import CloudEpisode
from cloudsense.numeric import RULES
from cloudsense.panels import debrief, panel
from cloudsense.tasks import TASKS
from cloudsense.text import TEXT

GAME = Game(
    name="cloudsense",
    summary="Cut a cloud bill without breaking what it pays for",
    numeric_id="CloudSense-v0",
    text_id="CloudSenseText-v0",
    tasks=TASKS,
    rules=RULES,
    idle_action="next",
    episode=CloudEpisode,
    text=TEXT,
    typed_action=typed_action,
    baselines=BASELINES,
    panel=panel,
    debrief=debrief,
)
register(GAME)

__all__ = ["GAME"]
