import subprocess
import sys

import numpy as np
import pytest

from moot.core.errors import InputError
from moot.judges import embeddings, open_judge
from tests.moderator.talks import POINTS, Room


def test_a_vector_is_of_unit_length_whatever_its_neighbours():
    together = embeddings.embed([POINTS[0], "word " * 5000, ""])
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(together[0], embeddings.embed([POINTS[0]])[0])
    assert embeddings.embed([]).shape == (0, embeddings.DIMENSIONS)


async def test_without_its_model_the_judge_goes_on_by_rules_and_says_so_once(monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.FOLDER_VARIABLE, str(tmp_path))
    room, notices = Room(), []
    room.judge = open_judge("local", on_notice=notices.append)
    await room.round(("Ana", POINTS[0]), ("Ben", POINTS[1]))
    reading = await room.read("Chi", POINTS[0])
    assert (reading.judge, reading.repeats, room.judge.name) == ("rules", True, "rules")
    assert len(notices) == 1
    assert embeddings.FOLDER_VARIABLE in notices[0]


async def test_a_failing_model_gives_an_unknown_reading(monkeypatch):
    def fail(self, text):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(embeddings.Embedder, "token_vectors", fail)
    reading = await Room(judge="local").read("Ana", "A sentence that no cache holds.", "P")
    assert (reading.unknown, reading.stance, reading.points) == (True, "FOR", None)
    assert "out of memory" in reading.failure


@pytest.mark.parametrize(
    "text",
    [
        "Aren't we just arguing about how to argue at this point?",
        "You keep dodging my questions, which makes this discussion pointless.",
    ],
)
async def test_meta_talk_is_found_without_the_phrases(text):
    assert (await Room(judge="local").read("Ana", text)).meta
    assert not (await Room(judge="local").read("Ana", f"{text} {POINTS[3]}")).meta


async def test_talk_of_method_is_not_meta_when_that_is_the_question():
    text = "An evidence hierarchy should come before any analytical framework."
    room = Room(judge="local", question="Which analytical framework should weigh our evidence?")
    assert (await room.read("Ana", text)).meta is False
    assert (await Room(judge="local").read("Ana", text)).meta is True


def test_opening_the_judge_loads_nothing():
    code = (
        "import sys; from moot.judges import open_judge; open_judge('local');"
        "print({'numpy', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_unknown_judge_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="'local'"):
        open_judge("locl")
