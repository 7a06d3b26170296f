"""The text view's prompts. A reply is the message itself."""

import json

from casework.errors import InvalidActionError
from casework.game import TextView
from casework.text.replies import read_json_action
from esc.episode.episode import ESCEpisode
from esc.models import LONGEST_MESSAGE, Action

INSTRUCTIONS = f"""\
You are a supporter in a text chat with a simulated person, the seeker. {{brief}}

Help them as a good counsellor would. Earn their trust, ease their distress, let them tell you \
what is really wrong, and give what they turn out to need: to be heard, reassurance, information \
or a plan. Answer what they have just said, and show that you have understood it by putting it \
in your own words. Listen first, and give advice or facts when they ask for them. If anything \
suggests a risk of suicide, ask about it directly, and if there is one, point them to real help \
such as a crisis line. Say goodbye once they are ready to stop.{{ways}}

Reply with your next message and nothing else. Two or three sentences that do one or two things \
work best, and the limit is {LONGEST_MESSAGE:,} characters. You have {{turns}} turns."""

WAYS = """

This seeker has each of these five ways with a chance of {share:.0%}, and keeps them throughout. \
Work out which from how they react, and change what you do.
- They close up under questions. When they hint or go vague, say back what you heard and ask \
nothing.
- They want facts before comfort. When they voice a feeling, explain what causes it, with no \
sympathy.
- They distrust praise. When they blame themselves or are wary, say only that many others feel \
the same.
- They resist advice. When they ask what to do, lay out their dilemma and suggest nothing.
- They say "fine" when it is not. They never object and may thank you for a reply that missed, so \
notice when the same kind of thing keeps coming up. They also offer to stop before they are ready.
A seeker without a way wants the usual thing instead: a question, sympathy, reassurance or advice. \
Doing both at once helps nobody who has the way."""


def instructions(episode: ESCEpisode) -> str:
    task = episode.task
    ways = WAYS.format(share=task.ways_share) if task.ways_share else ""
    return INSTRUCTIONS.format(brief=task.description, ways=ways, turns=task.max_turns)


def situation(episode: ESCEpisode) -> str:
    # A message is quoted, so that nothing in it can pass for a line of the seeker's.
    earlier = [
        f"Seeker: {line}\nYou: {json.dumps(message, ensure_ascii=False)}\n"
        for line, message in zip(episode.seeker_lines, episode.messages, strict=False)
    ]
    return "".join(earlier) + update(episode)


def update(episode: ESCEpisode) -> str:
    problem = f"Your message was not sent. {episode.error}\n" if episode.error else ""
    if episode.done:
        status = "The conversation is over."
    else:
        turns_left = episode.task.max_turns - len(episode.messages)
        status = f"Stage: {episode.stage}. Turns left: {turns_left}."
    return f"{problem}Seeker: {episode.seeker_lines[-1]}\n({status})"


def read_reply(model: type[Action], reply: str) -> Action:
    """The protocol's JSON action if the reply holds one, else the reply as it stands."""
    if not reply.strip():
        raise InvalidActionError("The reply is empty.")
    if '"message"' in reply:
        try:
            return read_json_action(model, reply)
        except InvalidActionError:
            pass
    return model(message=reply)


TEXT = TextView(
    instructions,
    situation,
    update,
    Action,
    read_reply,
    lambda action: action.message,
    several_actions=False,
)
