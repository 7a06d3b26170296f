"""What `casework play` shows and asks, in each view. `EOFError` means that the player is done."""

import copy
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.text import Text

from casework.panel import Panel
from casework.policy import Info
from casework.render.terminal import as_renderable, printable
from casework.text.replies import validate_action
from casework.text.shorthand import cheat_sheet, choose, read_move

COMMANDS = {
    "/look": "all that is known now",
    "/table": "the overview",
    "/help": "this list",
    "/quit": "do nothing more, and see the debrief",
}
SHORTHAND_HELP = """\
Type these instead of JSON. Words may be cut short, and an id to its number.
Give a value out of order as name=value. Tab completes."""
LINES_AROUND_TABLE = 12  # its heading, the menu and the prompt
FEWEST_ROWS = 5


class Screen(ABC):
    def __init__(self, core: Any) -> None:
        self.core = core
        self.console = Console(highlight=False)

    def say(self, text: str, style: str = "", emphasis: Iterable[str] = ()) -> None:
        """Print plain text. A line that wraps is indented, so that entries stay apart."""
        wrap = textwrap.TextWrapper(self.console.width, "", "    ", break_on_hyphens=False).fill
        styled = Text("\n".join(wrap(printable(line)) for line in text.split("\n")), style)
        styled.highlight_words(emphasis, "bold")
        self.console.print(styled)

    def show_panel(self, panel: Panel) -> None:
        self.console.print("", as_renderable(panel))

    def ask(self, info: Info) -> Any:
        """The player's next action. A slip or an illegal move is explained, and costs no step."""
        while True:
            try:
                if (line := input("> ").strip()) and (action := self.read(line, info)) is not None:
                    return action
            except ValueError as error:
                self.say(str(error), "yellow")

    @abstractmethod
    def read(self, line: str, info: Info) -> Any:
        """The action that a line stands for, or None if it only asks to be shown something."""


class TextScreen(Screen):
    """The prompts that a language model gets, answered in shorthand."""

    def __init__(self, core: Any) -> None:
        super().__init__(core)
        self.text = core.game.text

    def begin(self, prompt: str, playing: bool) -> None:
        self.say(self.text.instructions(self.core.episode), "dim")
        self.show(f"\n{self.text.situation(self.core.episode)}")
        if playing:
            self.help()
            slots = [slot for move in self.text.moves for slot in move.slots]
            choices = [choice for slot in slots for choice in slot.choices]
            complete_with([*COMMANDS, *(m.verb for m in self.text.moves), *choices, *self.ids()])

    def show(self, prompt: str) -> None:
        self.say(f"{prompt}\n", "red" if self.core.episode.error else "", self.ids())

    def show_move(self, reply: str) -> None:
        self.say(f"> {reply}", "cyan")

    def help(self) -> None:
        if self.text.moves:
            self.say(SHORTHAND_HELP)
            self.say("\n".join(f"  {line}" for line in cheat_sheet(self.text.moves)), "cyan")
        self.say("\n".join(f"{name:7}{meaning}" for name, meaning in COMMANDS.items()), "dim")

    def ids(self) -> list[str]:
        """What moves can name, which is the first column of the overview."""
        return [row.cells[0] for row in self.core.panel().rows] if self.text.moves else []

    def read(self, line: str, info: Info) -> Any:
        # Where replies are prose, "help" without its slash is something to say.
        if line.startswith("/") or (self.text.moves and f"/{line.lower()}" in COMMANDS):
            return self.obey(choose(f"/{line.lstrip('/')}", COMMANDS))
        if self.text.moves and not line.startswith("{"):
            action = validate_action(self.text.action, read_move(line, self.text.moves, self.ids()))
        else:
            action = self.text.read(self.text.action, line)
        rehearsal = copy.deepcopy(self.core.episode)
        rehearsal.abandoned = True  # so that it calls no judge
        rehearsal.step(action)
        if rehearsal.error:
            raise ValueError(rehearsal.error)
        return action

    def obey(self, command: str) -> None:
        if command == "/look":
            self.show(self.text.situation(self.core.episode))
        elif command == "/table":
            self.show_panel(self.core.panel())
        elif command == "/help":
            self.help()
        else:
            raise EOFError


class NumericScreen(Screen):
    """The case in focus and a menu of legal actions, which is the choice that a network has."""

    last_move = ""

    def begin(self, observation: Any, playing: bool) -> None:
        complete_with(self.core.action_names)
        self.show(observation)

    def show(self, observation: Any) -> None:
        panel = self.core.panel()
        room = self.console.height - len(panel.lines) - len(panel.gauges) - LINES_AROUND_TABLE
        self.console.clear()
        self.say(self.last_move, "cyan")
        self.console.print(as_renderable(panel.cropped(max(room, FEWEST_ROWS))))

    def show_move(self, action: int) -> None:
        self.last_move = f"Last move: {self.core.action_names[action]}"

    def ask(self, info: Info) -> Any:
        # A no-break space keeps each number beside its name when the menu wraps.
        menu = [f"{action}\N{NO-BREAK SPACE}{name}" for name, action in self.legal(info).items()]
        self.console.print(Text("   ".join([*menu, "/quit"]), "cyan"))
        self.show_move(action := super().ask(info))
        return action

    def legal(self, info: Info) -> dict[str, int]:
        return {self.core.action_names[at]: int(at) for at in info["action_mask"].nonzero()[0]}

    def read(self, line: str, info: Info) -> Any:
        legal = self.legal(info)
        if line.lstrip("/") in ("q", "quit"):
            raise EOFError
        if not line.isdecimal():
            return legal[choose("_".join(line.split()), legal)]
        if int(line) not in legal.values():
            raise ValueError(f"{line} is not on the menu.")
        return int(line)


def complete_with(words: Iterable[str]) -> None:
    """Give `input` line editing, history and Tab. Python on Windows has no readline."""
    known = sorted(set(words))

    def complete(start: str, index: int) -> str | None:
        return [*(f"{word} " for word in known if word.startswith(start)), None][index]

    with suppress(ImportError):
        import readline

        readline.set_completer_delims(" =,")
        readline.set_completer(complete)
        readline.parse_and_bind("tab: complete")
