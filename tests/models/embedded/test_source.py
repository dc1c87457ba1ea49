import os
from pathlib import Path

import pytest

from moot.core.calls import Model, ModelError, Price
from moot.models.embedded import EmbeddedModel
from moot.models.embedded.launch import available_cores
from moot.models.embedded.source import DEFAULT_REPOSITORY, Repository, choose_gguf, parse_source
from moot.models.limits import Limits

SHARDS = ["big/m-Q6_K-00001-of-00002.gguf", "big/m-Q6_K-00002-of-00002.gguf"]
FILES = ["README.md", "m-f16.gguf", "m-Q2_K.gguf", "m.Q4_K_M.gguf", "mmproj-Q4_K_M.gguf", *SHARDS]


@pytest.mark.parametrize(
    ("spec", "repository"),
    [
        ("local", Repository(DEFAULT_REPOSITORY)),
        ("local:default", Repository(DEFAULT_REPOSITORY)),
        ("local:maker/m-1.5B", Repository("maker/m-1.5B")),
        ("local:maker/m:dir/m.gguf", Repository("maker/m", "dir/m.gguf")),
    ],
)
def test_a_spec_names_a_repository(spec, repository):
    assert parse_source(spec) == repository


@pytest.mark.parametrize("path", ["m.gguf", "models/m.gguf", "~/m.GGUF", r"C:\models\m.gguf"])
def test_a_spec_names_a_file(path):
    assert parse_source(f"local:{path}") == Path(path).expanduser().resolve()


@pytest.mark.parametrize("spec", ["local:llama", "local:../up", "local:a/b/c"])
def test_any_other_spec_is_explained(spec):
    with pytest.raises(ModelError, match="local:OWNER/REPO"):
        parse_source(spec)


@pytest.mark.parametrize(
    ("selector", "chosen"),
    [(None, ["m.Q4_K_M.gguf"]), ("m-f16.gguf", ["m-f16.gguf"]), ("q6_k", SHARDS)],
)
def test_choosing_among_gguf_files(selector, chosen):
    assert choose_gguf(Repository("maker/m", selector), FILES) == chosen


def test_an_unknown_file_lists_the_real_ones():
    with pytest.raises(ModelError, match=r"m-Q2_K\.gguf"):
        choose_gguf(Repository("maker/m", "Q9"), FILES)


async def test_it_is_a_free_small_model_on_this_machine():
    model = EmbeddedModel("local", Limits())
    assert isinstance(model, Model)
    assert model.small and model.on_this_machine
    assert await model.price() == Price(input=0, output=0)


def test_seating_it_imports_nothing_heavy(python):
    child = python(
        "import sys\n"
        "from moot.models.embedded import EmbeddedModel\n"
        "from moot.models.limits import Limits\n"
        "EmbeddedModel('local', Limits())\n"
        "print({'xllamacpp', 'numpy', 'gguf', 'huggingface_hub', 'httpx2'} & set(sys.modules))"
    )
    assert child.communicate() == ("set()\n", "")


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 6)])
def test_cores_follow_affinity_and_a_containers_quota(quota, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    (tmp_path / "cpu.max").write_text(quota)
    assert available_cores(tmp_path / "cpu.max") == cores
