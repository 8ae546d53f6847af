import pytest

import chalklearn as ck
from chalklearn.language import to_words
from chalklearn.progress import Listener, listening


@pytest.fixture
def path(tmp_path):
    return tmp_path / "知识 base.kb"


@pytest.fixture
def empty(path):
    with ck.LearningSystem(path, target="play") as system:
        yield system


@pytest.fixture
def golf(empty):
    empty.observe(ck.datasets.load("golf", "en"), source="golf.csv")
    return empty


@pytest.fixture
def said():
    """The notices so far, in English."""
    texts = []

    class Noting(Listener):
        def notice(self, message):
            texts.append(to_words(message, "en"))

    with listening(Noting()):
        yield texts
