"""The word model finds what one word or one number gives away, and nothing else."""

import random

import pytest

from casework.text.word_model import WordModel


def examples(write, count, seed):
    draw = random.Random(seed)
    labels = [draw.random() < 0.5 for _ in range(count)]
    return [write(label, draw) for label in labels], labels


def by_a_word(label, draw):
    return f"order {draw.randrange(100)} was {'refunded' if label else 'shipped'}"


def by_a_number(label, draw):
    age = draw.randrange(20) if label else draw.randrange(31, 99)
    return f"{draw.randrange(99)} orders, age {age}"


def by_word_order(label, draw):
    return "moved from {} to {}".format(*("here", "there")[:: 1 if label else -1])


@pytest.mark.parametrize(
    ("write", "accuracy"), [(by_a_word, 1), (by_a_number, 1), (by_word_order, 0.5)]
)
def test_accuracy_on_new_texts(write, accuracy):
    model = WordModel(*examples(write, 400, seed=0))
    texts, labels = examples(write, 400, seed=1)
    right = sum(model.guess(text) == label for text, label in zip(texts, labels, strict=True))
    assert right / len(texts) == pytest.approx(accuracy, abs=0.06)
