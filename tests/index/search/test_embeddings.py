"""With the real model, which the first run fetches into the checkout's `.cache`."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from lodemap_index.search import embedding_model, search_index, vectors
from tests.support import processes

FILES = {
    "pets.py": 'def feed_dog():\n    """Give the puppy its dinner."""\n',
    "bank.py": 'def wire_funds():\n    """Move dollars between two accounts."""\n',
}
QUESTION = "transfer money"


@pytest.fixture
def app(project, embeddings_on):
    return project.write(FILES)


def found(project):
    return [hit.name for hit in project.answer("search", query=QUESTION, mode="intent").hits]


def test_meaning_finds_what_words_cannot(app, model_folder):
    assert app.answer("index", embeddings=True).embeddings.state == "ready"
    assert found(app)[0] == "wire_funds"
    assert "search by intent: words and embeddings" in app.ask("status")


def test_it_embeds_unasked_at_low_priority(app, model_folder, home):
    app.answer("index")
    processes.wait_until(lambda: app.answer("status").embeddings.state == "ready", 90)
    (embedder,) = processes.started_under(home, "embedding_process")
    assert embedder.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19)


def test_the_likeliest_chunks_are_embedded_when_a_question_needs_them(
    app, model_folder, monkeypatch
):
    app.answer("index", embeddings=True)
    monkeypatch.setattr(search_index.SearchIndex, "_embed", lambda *arguments: None)
    monkeypatch.setattr(vectors, "_ON_DEMAND_SECONDS", 60)
    app.write(
        {
            "a.py": 'def one():\n    """Transfer the football player to a rival club."""\n',
            "b.py": 'def two():\n    """Transfer dollars and euros to a bank account."""\n',
        }
    )
    names = found(app)
    assert names.index("two") < names.index("one")


def test_the_product_is_embedded_before_docs_tests_and_bundles(
    project, embeddings_on, model_folder, monkeypatch
):
    texts, embed = [], vectors.Embedder.embed
    monkeypatch.setattr(
        vectors.Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch)
    )
    files = {
        "a.bundle.js": "function fourth() {}",
        "tests/test_b.py": "def third(): ...",
        "c.md": "# second\n",
        "d.py": "def first(): ...",
    }
    project.write(files).answer("index", embeddings=True)
    order = ["first", "second", "third", "fourth"]
    assert [name for text in texts if (name := text.partition(":")[0]) in order] == order


def test_only_new_content_is_embedded(app, model_folder, new_project, monkeypatch):
    app.answer("index", embeddings=True)
    texts, embed = [], vectors.Embedder.embed
    monkeypatch.setattr(
        vectors.Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch)
    )
    other = new_project("other").write(
        {
            "bank.py": "\n\n" + FILES["bank.py"],
            "pets.py": FILES["pets.py"].replace("dinner", "lunch"),
        }
    )
    other.answer("index", embeddings=True)
    assert texts == ["feed dog: Give the puppy its lunch."]
    assert found(other)[0] == "wire_funds"


def test_a_model_in_a_folder_needs_no_hub(app, model_folder, home, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    app.write({home / "config.toml": f'embedding_model = "{tmp_path}"'})
    assert "needs tokenizer.json" in app.ask("index", embeddings=True)
    app.write({home / "config.toml": f'embedding_model = "{model_folder}"'}).answer(
        "index", embeddings=True
    )
    assert found(app)[0] == "wire_funds"


def test_a_download_that_hangs_delays_no_answer(app, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        app.answer("index")
        hub.settimeout(90)
        with hub.accept()[0]:
            assert app.answer("search", query="feed the dog").hits[0].name == "feed_dog"
            assert "words only, until the model is there" in app.ask("status")
            app.close()


def test_the_download_names_a_commit_and_sends_no_token(app, monkeypatch, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["Authorization"]))
            self.send_error(404)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        app.answer("index", embeddings=True)
        hub.shutdown()
    assert any(f"/resolve/{embedding_model.REVISION}/" in path for path, _ in requests)
    assert {token for _, token in requests} == {None}


def test_offline_it_works_on_words_and_says_so(app, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "words only, as the model is unavailable (" in app.ask("index", embeddings=True)
    assert found(app) == []
    assert app.answer("search", query="feed the dog").hits[0].name == "feed_dog"


def test_only_the_user_can_turn_it_off(app, home):
    app.write({home / "config.toml": "embeddings = false", ".lodemap.toml": "embeddings = true"})
    text = app.ask("index", embeddings=True)
    assert "embeddings are off" in text and "belongs in config.toml" in text
    assert not processes.started_under(home, "embedding_process")
