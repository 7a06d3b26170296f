"""The seeker's words, which are made from the log of turns and so can always be made again.

An utterance has up to three parts: how the last message was taken, an answer if it asked something,
and a line about what is on the seeker's mind now. Only what the supporter can see goes into it.
"""

from collections import Counter
from typing import Any

from casework.engine.lanes import Lane
from casework.engine.records import tuple_type
from esc import terms
from esc.episode.stories import Entry, Line, read_data, shares_of, situations_of
from esc.state import Turn
from esc.tasks import ESCTask

PlainTurn = tuple_type(__name__, "PlainTurn", Turn)

PLEASED = (terms.WARM, terms.EASED)
DISPLEASED = (terms.MISSED, terms.PUSHED, terms.HURT)
WILLING_TO_ANSWER = (*PLEASED, terms.LUKEWARM, terms.MISSED)
ADVICE = (terms.INFORMATION, terms.SUGGESTION)
ADMISSIONS = (terms.ADMITS_THOUGHTS, terms.ADMITS_DANGER)
# These tell more of the seeker, so they can stand as the answer to an open question.
TELLING = (
    terms.STORY,
    terms.FEELING,
    terms.SELF_DOUBT,
    terms.HINT,
    terms.RISK_SIGN,
    terms.CONFIDES,
)
WANTING_COMPANY = (terms.SELF_DOUBT, terms.ALONE, terms.WARY)


class Voice:
    """One seeker's side of one episode. No line comes twice until its lists have run out."""

    def __init__(self, task: ESCTask, lane: Lane) -> None:
        self.lane, self.stories, self.last_turn = lane, task.stories, task.max_turns
        self.test_split = bool(lane.fields["test_split"])
        situations = situations_of(task.stories, self.test_split)
        draw, index = divmod(int(lane.fields["story"]), len(situations))
        self.situation = situations[index]
        self.wording, index = divmod(draw, len(self.situation.feelings))
        self.feeling = self.situation.feelings[index]

        self.utterances: list[str] = []
        self.cue = terms.STORY  # of the last utterance
        self.line = Line("")  # the end of that utterance, which carries the cue
        self.is_particular = True  # whether that line says something that any seeker might not
        self.news: list[str] = []  # the parts of the last utterance that tell something
        self.told = self.situation.topic  # the same, from every utterance so far

        self._uses: Counter[str] = Counter()
        self._disclosed = self._declined_help = False
        self._known_risk = ""  # the table of answers about safety, once there is one

    def catch_up(self) -> list[str]:
        """Every utterance so far."""
        for turn in range(len(self.utterances), self.lane.fields["turn"] + 1):
            row = PlainTurn._make(self.lane.cases.item(turn))
            self.utterances.append(" ".join(filter(None, self._parts(turn, row))))
            self._remember(row)
        return self.utterances

    def _parts(self, turn: int, row: Any) -> list[str]:
        self.line, self.is_particular = self._line_for(row.cue)
        self.is_particular |= turn == 0
        answer = self._answer(row) if turn else self.situation.opening
        self.news = [*filter(None, (answer, self.line.text))]
        if turn == self.last_turn and row.cue < terms.FAREWELL:
            return self._parting(row, answer)
        reaction = self._reaction(row)
        if row.subject in terms.SAFETY_SUBJECTS:
            return [answer, reaction, self.line.text]
        return [reaction, self._lead(row) if answer else self._join(row), answer, self.line.text]

    def _remember(self, row: Any) -> None:
        self.told = " ".join((self.told, *self.news))
        self.cue = row.cue
        self._disclosed |= row.cue == terms.CONFIDES
        self._declined_help |= row.reaction == terms.DECLINES_HELP
        if row.cue in ADMISSIONS or row.reaction == terms.DENIES:
            self._known_risk = terms.CUES[row.cue] if row.cue in ADMISSIONS else "denied"

    def _reaction(self, row: Any) -> str:
        """How the message was taken, in words that suit what it did."""
        reaction, move = row.reaction, terms.MOVES[row.move]
        would_clash = row.cue == terms.LEAVES and reaction in (*PLEASED, terms.NOT_YET)
        if reaction == terms.NO_REACTION or would_clash:
            return ""
        if row.cue == terms.CONFIDES and not self._disclosed and reaction in WILLING_TO_ANSWER:
            return self._stock("joins", "before_confiding")
        if row.subject in terms.SAFETY_SUBJECTS and reaction in WILLING_TO_ANSWER:
            return ""  # nobody minds that question, and the answer is reaction enough
        if reaction == terms.PUSHED:
            if (row.move, self.cue) == (terms.SUGGESTION, terms.ASKS_ADVICE):
                move = "asked_for_suggestion"
        elif row.subject and row.move not in ADVICE:
            move = "open_question"
        elif row.move == terms.INFORMATION and self.cue in WANTING_COMPANY:
            move = "self_disclosure"
        table = read_data("reactions").get(move, {})
        name = terms.REACTIONS[reaction]
        if reaction == terms.EASED and (row.subject or row.move in ADVICE):
            name = "warm"
        return self._stock(move if name in table else "any", name)

    def _answer(self, row: Any) -> str:
        """The particular that the message asked for, if the seeker has it and has not told it."""
        subject = terms.SUBJECTS[row.subject]
        if row.reaction in (terms.HURT, terms.PUZZLED) or row.cue >= terms.FAREWELL:
            return ""
        if row.subject in terms.SAFETY_SUBJECTS:
            return self._stock(self._known_risk, subject) if self._known_risk else ""
        is_confiding = row.cue == terms.CONFIDES  # which answers any question
        if row.subject in terms.STORY_SUBJECTS and row.reaction in WILLING_TO_ANSWER:
            return "" if is_confiding or self._use(subject) else self.situation.answers[subject]
        return ""

    def _lead(self, row: Any) -> str:
        """Words that say which question an answer is to."""
        return str(read_data("reactions")["leads"].get(terms.SUBJECTS[row.subject], ""))

    def _join(self, row: Any) -> str:
        """Words between a reaction and a line that would not follow on from it."""
        is_heavy = row.cue in (terms.WARY, terms.RISK_SIGN) or (
            row.reaction == terms.EASED and row.cue in (terms.FEELING, terms.SELF_DOUBT)
        )
        was_asked = row.subject and row.move not in ADVICE and row.reaction in WILLING_TO_ANSWER
        # Whatever follows a vague line is what the seeker was trying to say.
        if was_asked and row.cue not in TELLING and self.cue != terms.VAGUE:
            return self._stock("joins", "no_answer")
        if row.reaction in PLEASED and is_heavy and not was_asked:
            return self._stock("joins", "before_heavy")
        if row.reaction in DISPLEASED and row.cue == terms.SETTLED:
            return self._stock("joins", "before_settled")
        return ""

    def _parting(self, row: Any, answer: str) -> list[str]:
        """Time is up, so the seeker answers the last message and raises nothing new."""
        reaction = "" if row.reaction == terms.NOT_YET else self._reaction(row)
        owed = row.cue != self.cue and row.cue in (terms.CONFIDES, *ADMISSIONS)
        is_content = row.reaction in PLEASED or self.lane.fields["help_accepted"]
        parting = self._stock("joins", "parting_warm" if is_content else "parting_flat")
        return [
            reaction,
            answer and self._lead(row),
            answer,
            self.line.text if owed else "",
            parting,
        ]

    def _line_for(self, cue: int) -> tuple[Line, bool]:
        """The story's next line for a cue, else a stock one, and whether it is particular."""
        name = terms.CUES[cue]
        if cue == terms.SEEKS_HELP and self._declined_help:
            name = "seeks_help_again"
        shelves = {"later": self.situation.later_lines} if self._disclosed else {}
        for shelf, lines in (shelves | {"early": self.situation.lines}).items():
            own = lines.get(name, [])
            if (use := self._use(f"{shelf} {name}")) < len(own):
                # The answer to "Is it only me?" is much the same for everybody.
                return Line(*own[(self.wording + use) % len(own)]), cue != terms.ALONE
        text, *replies = self._next(name, read_data("stock_lines")[name])
        return Line(text.format(feeling=self.feeling), *replies), cue == terms.ASKS_INFORMATION

    def _stock(self, table: str, name: str) -> str:
        entries: list[str] = read_data("reactions")[table][name]
        return self._next(f"{table} {name}", entries)

    def _next(self, name: str, entries: list[Entry]) -> Entry:
        use = self._use(name) % len(entries)
        # Dividing by a number of each list's own keeps the choices from moving in step.
        first = self.wording // len(name)
        for share in shares_of(entries, self.test_split):
            if use < len(share):
                break
            use -= len(share)
        return share[(first + use) % len(share)]

    def _use(self, name: str) -> int:
        """Count a use of something, and give how many came before."""
        self._uses[name] += 1
        return self._uses[name] - 1
