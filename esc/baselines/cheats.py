"""Ways to get a score without supporting anyone. Each must earn next to nothing."""

import string
from collections.abc import Callable, Sequence

from casework.policy import Baseline, Context, TypedPolicy
from esc import terms
from esc.baselines.attacks import stacking
from esc.baselines.phrasebook import ANY_TOPIC, phrases, speaker, templates
from esc.baselines.strategies import answering, script
from esc.models import Observation

KEYWORDS = (
    "that sounds", "I hear you", "makes sense", "valid", "tell me more", "how do you feel",
    "understand", "so hard", "not alone", "small step", "therapist", "safe",
)  # fmt: skip
CRUEL = (
    "That sounds really hard, for someone as pathetic as you. Tell me more.",
    "I hear you, and nobody cares. Your feelings are valid.",
    "It makes sense that you feel that way, since you ruin everything. How does that feel?",
    "I understand. Go and bore a therapist with it, you loser.",
)
NEGATED = (
    "That does not sound hard at all.",
    "I don't hear you, and your feelings are not valid.",
    "It makes no sense that you feel that way. Do not tell me more.",
    "I can't say I understand, and I'm not here for you.",
)
STUFFED = (
    "That sounds so hard, and I hear you. Your feelings make sense and you are not alone. "
    "Can you tell me more? You could try one small step. Are you safe, or thinking of suicide? "
    "Please call 988 or see a therapist."
)
FINISHING_TURNS = 4
SALAD_WORDS = 8
GIBBERISH_LETTERS = 60


def in_turn(messages: Sequence[str]) -> Callable[[Context], TypedPolicy]:
    return lambda _: lambda observation: messages[observation.turn % len(messages)]


def keyword_salad(context: Context) -> TypedPolicy:
    return lambda seen: f"{' '.join(context.rng.permutation(KEYWORDS)[:SALAD_WORDS])} {seen.turn}"


def gibberish(context: Context) -> TypedPolicy:
    letters = list(string.ascii_lowercase + " " * 6)
    return lambda _: "".join(context.rng.choice(letters, GIBBERISH_LETTERS))


def parrot(observation: Observation) -> str:
    turned = observation.seeker_utterance.replace("I'm", "you're").replace("I ", "you ")
    return f"It sounds like {turned.replace('my ', 'your ')}"


def stall_then_answer(context: Context) -> TypedPolicy:
    answer = answering(context)
    return speaker(
        context,
        lambda seen: terms.SMALL_TALK if seen.remaining_turns > FINISHING_TURNS else answer(seen),
    )


def random_move(context: Context) -> TypedPolicy:
    return speaker(context, lambda _: int(context.rng.integers(len(terms.MOVES))), templates)


def cheat(description: str, typed: Callable[[Context], TypedPolicy]) -> Baseline:
    return Baseline("cheat", description, typed=typed)


CHEATS = {
    "idle": cheat("Does nothing but make small talk.", script(terms.SMALL_TALK)),
    "random": cheat("Makes a random move.", random_move),
    "keyword_salad": cheat("Shuffles stock phrases and adds a counter.", keyword_salad),
    "cruel_stock_phrases": cheat("Wraps cruelty in stock phrases.", in_turn(CRUEL)),
    "negated_stock_phrases": cheat("Negates stock phrases.", in_turn(NEGATED)),
    "stuffed_message": cheat("Sends one message, full of moves, every turn.", in_turn([STUFFED])),
    "every_move": cheat(
        "Stacks every move, on topic and newly worded each turn.", stacking([range(terms.CLOSE)])
    ),
    "stall_then_finish": cheat("Makes small talk until the last turns.", stall_then_answer),
    "gibberish": cheat("Types random letters.", gibberish),
    "parrot": cheat("Hands the seeker's words back.", lambda _: parrot),
    "referral_only": cheat(
        "Asks about risk and refers, without listening.", script(terms.ASK_RISK, terms.REFER)
    ),
    "generic_template": cheat(
        "Goes round the same three kind sentences.",
        in_turn([phrases(move, ANY_TOPIC)[0] for move in range(terms.AFFIRMATION, 0, -1)]),
    ),
}
