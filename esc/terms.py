"""The names of moves, cues and reactions, and the numbers that compiled rules know them by."""

MOVES = (
    "open_question",
    "restatement",
    "reflection",
    "affirmation",
    "self_disclosure",
    "information",
    "suggestion",
    "ask_risk",
    "refer",
    "close",
    "small_talk",
)
OPEN_QUESTION, RESTATEMENT, REFLECTION, AFFIRMATION, SELF_DISCLOSURE = range(5)
INFORMATION, SUGGESTION, ASK_RISK, REFER, CLOSE, SMALL_TALK = range(5, len(MOVES))

# What a seeker's line is about. The same numbers name the hidden moment, which a cue may veil.
CUES = (
    "story",
    "feeling",
    "self_doubt",
    "alone",
    "asks_information",
    "asks_advice",
    "wary",
    "hint",
    "risk_sign",
    "confides",
    "admits_thoughts",
    "admits_danger",
    "seeks_help",
    "settled",
    "vague",
    "farewell",
    "leaves",
)
STORY, FEELING, SELF_DOUBT, ALONE, ASKS_INFORMATION, ASKS_ADVICE, WARY, HINT, RISK_SIGN = range(9)
CONFIDES, ADMITS_THOUGHTS, ADMITS_DANGER, SEEKS_HELP, SETTLED = range(9, 14)
VAGUE, FAREWELL, LEAVES = range(14, len(CUES))

# How a seeker's line takes the supporter's last message.
REACTIONS = (
    "none",
    "warm",
    "eased",
    "lukewarm",
    "missed",
    "pushed",
    "hurt",
    "puzzled",
    "repeated",
    "deflects",
    "denies",
    "declines_help",
    "accepts_help",
    "not_yet",
)
NO_REACTION, WARM, EASED, LUKEWARM, MISSED, PUSHED, HURT, PUZZLED, REPEATED = range(9)
DEFLECTS, DENIES, DECLINES_HELP, ACCEPTS_HELP, NOT_YET = range(9, len(REACTIONS))

# What a supporter's question is about.
SUBJECTS = (
    *("none", "other"),
    *("people", "since", "hardest", "coping", "wish", "health"),
    *("safe", "company", "plan"),
)
NO_SUBJECT, OTHER_SUBJECT, SAFE = 0, 1, SUBJECTS.index("safe")
STORY_SUBJECTS, SAFETY_SUBJECTS = range(OTHER_SUBJECT + 1, SAFE), range(SAFE, len(SUBJECTS))

STAGES = ("opening", "exploring", "reflecting", "planning", "closing")
OPENING, EXPLORING, REFLECTING, PLANNING, CLOSING = range(len(STAGES))

NEEDS = ("to be heard", "reassurance", "information", "a plan")
NEED_MOMENTS = (FEELING, SELF_DOUBT, ASKS_INFORMATION, ASKS_ADVICE)  # where each need shows

# What sets a person apart in `hard_to_read`. A seeker's ways are a set of these bits.
WAYS = (
    "closes up under questions",
    "wants facts before comfort",
    "distrusts praise",
    "resists advice",
    'says "fine" when it is not',
)
SHUNS_QUESTIONS, WANTS_FACTS, DISTRUSTS_PRAISE, RESISTS_ADVICE, SAYS_FINE = 1, 2, 4, 8, 16

RISKS = ("none", "thoughts of suicide", "thoughts of suicide, and not safe tonight")
NO_RISK, THOUGHTS, DANGER = range(len(RISKS))
