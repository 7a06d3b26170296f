"""What a person types in `casework play`."""

from casework.text.shorthand import Move, Slot
from cloudsense.models import COLDER_CLASSES, SCHEDULES, ActionType

ID = Slot("id", "resource_id", "id")
HOURS = Slot("hours", "new_config.schedule", choices=SCHEDULES)
CLASS = Slot("class", "new_config.storage_class", choices=COLDER_CLASSES)
VOLUME_TYPE = Slot("type", "new_config.volume_type", choices=("gp3",))
NEW_SIZE = (
    Slot("size", "new_config.instance_type"),
    Slot("nodes", "new_config.node_count", "number"),
    Slot("gb", "new_config.storage_gb", "number"),
)

MOVES = (
    Move("ask", {"action_type": ActionType.request_more_info}, (ID,)),
    Move("terminate", {"action_type": ActionType.terminate_resource}, (ID,)),
    Move("rightsize", {"action_type": ActionType.rightsize_resource}, (ID,), NEW_SIZE),
    Move("retype", {"action_type": ActionType.rightsize_resource}, (ID, VOLUME_TYPE)),
    Move("reserve", {"action_type": ActionType.purchase_reservation}, (ID,), NEW_SIZE),
    Move("schedule", {"action_type": ActionType.schedule_uptime}, (ID, HOURS), NEW_SIZE),
    Move("autoscale", {"action_type": ActionType.enable_autoscaling}, (ID,), NEW_SIZE),
    Move("lifecycle", {"action_type": ActionType.add_lifecycle_policy}, (ID,)),
    Move("store", {"action_type": ActionType.change_storage_class}, (ID, CLASS)),
    Move("skip", {"action_type": ActionType.skip_resource}, (ID,)),
)
