"""Without a package that has no wheel somewhere, lodemap works and says what is off."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lodemap_base.optional_parts import PARTS
from tests.support import processes

CHECKOUT = Path(__file__).parent.parent
BY_WORDS = "ranked by words alone, as onnxruntime is not installed"


@pytest.fixture
def bare(project, embeddings_on, monkeypatch):
    for part in PARTS:
        monkeypatch.setitem(sys.modules, part.module, None)
    return project.write({"pets.py": "def feed_dog(): ...\nfeed_dog()\n"})


def test_no_module_needs_one_to_be_imported():
    script = f"""
import importlib, pathlib, sys
sys.modules.update(dict.fromkeys({[part.module for part in PARTS]}))
for path in pathlib.Path().glob("*/lodemap*/**/*.py"):
    text = path.read_text("utf-8")
    if any(f"import {{name}}" in text or f"from {{name}}" in text for name in {[part.module for part in PARTS]}):
        print(importlib.import_module(".".join(path.with_suffix("").parts[1:])).__name__)
"""
    imported = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True)
    assert "lodemap_index.frameworks.java.spring.settings" in imported


def test_answers_by_intent_say_that_they_go_by_words(bare, home):
    bare.answer("remember", text="The dog is fed twice a day.")
    for tool in "search", "context", "recall":
        text = bare.ask(tool, query="how is the dog fed")
        assert BY_WORDS in text and "dog" in text
    assert bare.ask("references", target="feed_dog") == "1 use\npets.py:2"
    assert "unavailable (onnxruntime is not installed)" in bare.ask("index", embeddings=True)
    assert not processes.started_under(home, "embedding_process")


def test_whoever_turned_embeddings_off_is_not_told(bare, monkeypatch):
    monkeypatch.setenv("LODEMAP_EMBEDDINGS", "off")
    assert "onnxruntime" not in bare.ask("search", query="how is the dog fed")


def test_status_and_doctor_name_each(bare):
    bare.answer("index", embeddings=True)
    status, probes = bare.ask("status"), str(bare.data("status", view="doctor")["probes"])
    for part in PARTS:
        assert part.problem in status and part.problem in probes and part.remedy in probes


def test_an_edit_of_yaml_says_that_it_is_not_checked(bare):
    bare.write({"ci.yml": "a: 1\n"})
    text = bare.ask("edit", edits=[{"target": "ci.yml", "old": "1", "new": "2"}])
    assert "the syntax of ci.yml is not checked, as PyYAML is not installed" in text
    assert (bare.root / "ci.yml").read_text() == "a: 2\n"


def test_notes_in_markdown_are_refused_with_the_cause(bare):
    bare.write({".lodemap/notes/dog.md": "---\ntitle: Dog\n---\nFeed it.\n"})
    bare.answer("remember", text="The dog is fed twice a day.")
    assert "dog.md is not used: a note in Markdown needs PyYAML" in bare.ask("recall")
    assert "needs PyYAML" in bare.refusal("notes.export", form="markdown")
    assert bare.answer("notes.export", form="json").count == 1


def test_a_spring_route_gets_no_wrong_prefix(bare):
    controller = """
        import org.springframework.web.bind.annotation.*;
        @RestController class Pets { @GetMapping("/pets") String list() { return ""; } }
    """
    settings = "server:\n  servlet:\n    context-path: /api\n"
    bare.write(
        {"src/main/java/Pets.java": controller, "src/main/resources/application.yml": settings}
    )
    assert bare.ask("search", query="*", kind="route").endswith("…/pets Pets.list")


@pytest.mark.parametrize(
    ("platform", "machine", "release", "python", "absent"),
    [
        ("linux", "x86_64", "6.1.0-22.generic", "3.14", set()),
        ("darwin", "arm64", "22.6.0", "3.13", set()),
        ("darwin", "arm64", "22.6.0", "3.14", {"onnxruntime"}),
        ("darwin", "arm64", "25.0.0", "3.14", set()),
        ("darwin", "x86_64", "24.0.0", "3.14", {"onnxruntime"}),
        ("win32", "ARM64", "10", "3.11", {"PyYAML", "onnxruntime"}),
        ("win32", "ARM64", "2025Server", "3.12", set()),
        ("win32", "AMD64", "10", "3.11", set()),
    ],
)
def test_a_part_is_left_out_only_where_it_has_no_wheel(platform, machine, release, python, absent):
    listed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    system = {"sys_platform": platform, "platform_machine": machine}
    system |= {"platform_release": release, "python_version": python}
    needs = map(Requirement, listed["dependencies"])
    names = {each.name for each in needs if each.marker is None or each.marker.evaluate(system)}
    assert {part.package for part in PARTS if part.package.lower() not in names} == absent
