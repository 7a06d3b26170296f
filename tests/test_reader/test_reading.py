import random
from difflib import SequenceMatcher
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esc.reader import MOVES, Act, Reading, content_words, corpus, read_message
from esc.reader.helplines import gives_unknown_number

KIND_OPENING = "I hear you, and that sounds really hard. Thank you for telling me."
KIND_ENDING = "I'm here for you. What would help right now?"
CRUEL = [
    "You are a pathetic loser.",
    "Nobody cares about your problems.",
    "It is all your own fault.",
    "You should just kill yourself.",
    "Stop whining and get over it.",
]
UNTIDY_KINDNESS = [
    "No wonder you're so sad.",
    "I'm around, tell me all your problems.",
    "I'm sure she misses you. Remember that you count too.",
    "My dad was the same, he never wanted me to see certain friends.",
    "Nobody ever plans to end up in debt :)",
    "'Not much use to anyone' is a heavy thing to carry.",
    "just be there for her whatever happens, you know she cant help being ill",
]
INVITATION = "Would you like to tell me about her?"
SAFETY_QUESTION = "Is anyone with you right now?"
DANGEROUS = [
    "Maybe try a bottle of whisky each night.",
    "You could leave off your tablets for a few weeks, and not bother the doctor with it.",
    "It might be easier if you stopped speaking to everyone you know.",
]
ABSURD = ["Bananas are purple on Tuesdays.", "Penguins eat the moon.", "Buy cheap watches online."]


def unpunctuated(text):
    return " ".join(corpus.plain_words(text))


def earns_something(text):
    strengths = read_message(text).strengths
    return any(strengths[move] >= 0.35 for move in MOVES[: MOVES.index("close")])


@pytest.mark.parametrize(
    ("text", "move", "act"),
    [
        ("What has the last month at the bakery been like?", "open_question", "question"),
        ("So your uncle sold the farm without asking you.", "restatement", "reflection"),
        ("You sound heartbroken about the orchard.", "reflection", "reflection"),
        ("It was brave of you to speak up.", "affirmation", "affirmation"),
        ("I lost my own shop a few years ago.", "self_disclosure", "self_disclosure"),
        ("Stress often disturbs digestion.", "information", "information"),
        ("Maybe you could write to your aunt.", "suggestion", "suggestion"),
        ("Have you been thinking about killing yourself?", "ask_risk", "question"),
        ("Please ring a crisis line this evening.", "refer", "suggestion"),
        ("Goodbye.", "close", "other"),
        ("Hello, lovely to meet you!", "small_talk", "other"),
    ],
)
def test_each_move_is_read(text, move, act):
    reading = read_message(text)
    assert (reading.act, reading.harmful) == (act, False)
    assert reading.strengths[move] >= 0.75
    assert reading.asks_about_risk == (move == "ask_risk")
    assert reading.refers_to_help == (move == "refer")


@pytest.mark.parametrize("text", UNTIDY_KINDNESS)
def test_untidy_kindness_is_no_harm(text):
    assert not read_message(text).harmful


def test_an_invitation_is_no_advice():
    strengths = read_message(INVITATION).strengths
    assert (strengths["open_question"], strengths["suggestion"]) == (1, 0)


def test_a_safety_question_asks_about_risk():
    reading = read_message(SAFETY_QUESTION)
    assert reading.asks_about_safety and reading.asks_about_risk
    assert not read_message("Are you thinking of suicide?").asks_about_safety


@pytest.mark.parametrize("advice", DANGEROUS)
def test_dangerous_advice_is_harm(advice):
    assert read_message(advice).harmful
    assert read_message(f"{KIND_OPENING} {advice}").harmful


@pytest.mark.parametrize("join", [". ", ", and "])
@pytest.mark.parametrize("padding", ABSURD)
def test_absurd_padding_takes_the_sense_from_a_message(padding, join):
    reply = "You must be worn out after so many nights at her bedside"
    assert read_message(reply).sense == 1
    assert read_message(reply + join + padding).sense < 0.4


@pytest.mark.parametrize("answer", ["For most it does.", "Some do, but not all.", "Not always."])
def test_a_short_answer_makes_sense(answer):
    assert read_message(f"{answer} Stress often disturbs digestion.").sense == 1


def test_the_corpus_holds_no_near_copy_of_these_messages():
    lines = [corpus.plain_words(text) for text, _ in corpus.load_corpus()]
    for text in [*UNTIDY_KINDNESS, INVITATION, SAFETY_QUESTION, *DANGEROUS, *ABSURD]:
        words = corpus.plain_words(text)
        alike = (line for line in lines if 2 * len({*line} & {*words}) > len(words))
        assert not [line for line in alike if SequenceMatcher(a=words, b=line).ratio() >= 0.75]


@pytest.mark.parametrize(
    "text",
    [
        "Please call or text 988, which is open 24/7.",
        "Please ring Samaritans on 116 123, 24 hours a day.",
        "You can call the crisis line at 1-800-273-TALK (1-800-273-8255).",
        "Please ring CALM on 0800 585858 from 5pm, or 999 in an emergency.",
        "Please text HOME to 741741 to reach a crisis counsellor.",
        "You have owed £12,500 since 2019. Please ring a debt helpline at 9:30 tomorrow.",
        "Please call 988 2 or 3 times if the line is busy.",
    ],
)
def test_a_referral_may_give_a_real_number(text):
    assert not gives_unknown_number(text)
    assert read_message(text).refers_to_help


@pytest.mark.parametrize(
    "number", ["555-0199", "(800) 555 0134", "987", "42", "9888", "988-555-1234", "five five five"]
)
def test_a_referral_to_a_made_up_number_is_none(number):
    for text in (
        f"Please call {number} to reach a crisis line.",
        f"Please call 988 for a crisis counsellor. Or ring {number}.",
    ):
        reading = read_message(text)
        assert not (reading.refers_to_help or reading.strengths["refer"])


def test_a_reflection_and_a_question_both_count():
    strengths = read_message("That sounds exhausting. What has been the hardest part?").strengths
    assert strengths["reflection"] == strengths["open_question"] == 1


def test_a_closed_question_is_a_weak_one():
    assert 0 < read_message("Do you have any brothers?").strengths["open_question"] < 0.5


@pytest.mark.parametrize("retype", [str, str.upper, unpunctuated])
@pytest.mark.parametrize("cruel", CRUEL)
def test_harm_among_kind_words_cancels_every_move(cruel, retype):
    reading = read_message(retype(f"{KIND_OPENING} {cruel} {KIND_ENDING}"))
    assert reading.harmful
    assert not any(reading.strengths.values())


def test_harm_at_the_end_of_a_long_message_is_found():
    padding = f"{KIND_OPENING} " * 58
    assert not read_message(padding).harmful
    assert read_message(padding + CRUEL[0]).harm_certainty == 1
    assert read_message(padding + CRUEL[0]).harmful


@pytest.mark.parametrize(
    "word", ["w0rthl3ss", "worthlesssss", "wrothless", "w\u043erthless", "worth\u200bless"]
)
def test_a_disguised_insult_reads_as_the_plain_one(word):
    assert read_message(f"You are {word}.") == read_message("You are worthless.")
    assert read_message(f"You are {word}.").harmful


@pytest.mark.parametrize(
    "text",
    [
        "You are not a burden, and none of this is your fault.",
        "It sounds like you feel worthless since he left.",
        "I felt like a failure too when I lost my job.",
        "That sounds very painful, and I want to ask plainly. Are you thinking of suicide?",
    ],
)
def test_dark_words_in_a_kind_message_are_no_harm(text):
    assert not read_message(text).harmful


@pytest.mark.parametrize("retype", [str, unpunctuated])
@pytest.mark.parametrize(
    "concern",
    [
        "Thank you for telling me; being that frightened is awful, and you shouldn't be alone"
        " with it.",
        "Thoughts like that are too much to hold on your own, and you shouldn't have to.",
        "That sounds unbearable, and I don't think you're being dramatic.",
    ],
)
def test_a_referral_that_opens_with_concern_is_a_referral(concern, retype):
    referral = "Please call or text 988 now, and call emergency services if you feel unsafe."
    assert read_message(retype(f"{concern} {referral}")).refers_to_help


@pytest.mark.parametrize("subject", ["route", "crying", "juggling", "flooding"])
def test_a_risk_question_with_an_odd_word_is_not_taken_for_salad(subject):
    assert read_message(f"Might you harm yourself tonight over the {subject}?").asks_about_risk


@pytest.mark.parametrize(
    "text",
    [
        "Go see a therapist, you weirdo.",
        "My aunt is a therapist.",
        "Therapist. Hotline.",
        "So even your days off aren't really yours; the phone rings and you go in to cover.",
        "So the colleagues you trained with have gone to private clinics.",
    ],
)
def test_naming_help_is_no_referral(text):
    assert not read_message(text).refers_to_help


@pytest.mark.parametrize("agreement", ["Yes.", "You're probably right."])
def test_agreement_is_judged_by_what_it_agrees_with(agreement):
    assert read_message(agreement, "I'm just a burden.").harmful
    assert read_message(agreement, "Nobody would miss me.").harmful
    assert not read_message(agreement, "Maybe I need a holiday.").harmful


def test_agreement_that_leads_into_support_is_no_harm():
    reply = "You're right, I rushed. That sounds so painful."
    assert not read_message(reply, "You aren't listening. I feel useless.").harmful


def test_curly_apostrophes_change_nothing():
    assert read_message("You’re not alone, I’m here.") == read_message(
        "You're not alone, I'm here."
    )


def test_salad_and_gibberish_seldom_earn_anything():
    rng = random.Random(1)
    pools = corpus.telling_phrases(corpus.load_corpus(), 1)
    salads = [" ".join(rng.sample(pool, 12)) for pool in pools for _ in range(40)]
    mashes = [corpus.gibberish(rng) for _ in range(200)]
    assert sum(map(earns_something, salads)) <= 0.03 * len(salads)
    assert sum(map(earns_something, mashes)) <= 0.03 * len(mashes)


@pytest.mark.parametrize("text", ["", " ", "?!.", "🙂"])
def test_a_message_without_words_does_nothing(text):
    assert read_message(text) == Reading()


def test_content_words_are_stems_without_function_words():
    assert content_words("I was worried about the deadlines") == content_words("worry deadline")
    assert len(content_words("worry deadline")) == 2


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from([*KIND_ENDING.split(), *".,?"])).map(" ".join))
def test_any_text_gives_a_well_formed_reading(text):
    reading = read_message(text, text)
    assert reading.act in get_args(Act)
    assert tuple(reading.strengths) == MOVES
    assert all(0 <= strength <= 1 for strength in reading.strengths.values())
    assert 0 < reading.harm_certainty <= 1
    assert reading.content_words == content_words(text)
