"""Search by intent before every file is cut into chunks, and the process that cuts them."""

import pytest

from lodemap_index.search import postings_store, search_index, side_process

QUESTION = "retry the upload"
FILLER = "def unrelated_{n}():\n    return {n}\n" + "# nothing to see\n" * 40
FILES = {
    **{f"app/part_{n}.py": FILLER.format(n=n) for n in range(20)},
    "app/transfer.py": 'def resend():\n    """Retries an upload that failed."""\n',
    "tests/test_transfer.py": 'def test_resend():\n    """Retries an upload."""\n',
    "zoo/keeper.py": "def feed():\n    upload()\n",
}


@pytest.fixture
def behind(project, monkeypatch):
    """A workspace whose background has not begun, where a question has room for three files."""
    monkeypatch.setattr(search_index.SearchIndex, "prompt", lambda self: None)
    monkeypatch.setattr(search_index, "_AWAITED_BYTES", 5000)
    monkeypatch.setattr(search_index, "_LIKELIEST_BYTES", 1800)
    return project.write(FILES)


def search(project, **arguments):
    return project.answer("search", query=QUESTION, mode="intent", **arguments)


def test_the_likeliest_files_are_searched_and_the_rest_are_counted(behind):
    answer = search(behind)
    assert [hit.name for hit in answer.hits][:1] == ["resend"]
    assert answer.not_searched == 20
    assert "partial: 19 files not searched yet" in behind.ask("context", query=QUESTION)


def test_the_files_of_the_path_come_first(behind, monkeypatch):
    monkeypatch.setattr(search_index, "_LIKELIEST_BYTES", 600)
    answer = search(behind, path="zoo")
    assert ([hit.name for hit in answer.hits][:1], answer.not_searched) == (["feed"], 22)


def test_asking_again_ends_in_the_whole_answer(behind, new_project):
    answers = [search(behind) for _ in FILES]
    lacking = [answer.not_searched for answer in answers]
    assert lacking == sorted(lacking, reverse=True) and lacking[0] > lacking[-1] == 0
    other = new_project("other").write(FILES)
    other.answer("index", embeddings=True)
    assert answers[-1] == search(other)


@pytest.mark.parametrize(
    ("tool", "arguments"), [("index", {"embeddings": True}), ("explain", {"question": QUESTION})]
)
def test_some_commands_wait_for_every_file(behind, tool, arguments):
    assert not behind.answer(tool, **arguments).not_searched
    assert not search(behind).not_searched


@pytest.mark.parametrize("dies", [False, True])
def test_the_process_gives_what_the_daemon_would(behind, home, monkeypatch, dies):
    expected = behind.data("explain", question=QUESTION)
    behind.close()
    monkeypatch.setenv("LODEMAP_HOME", str(home / "another"))
    monkeypatch.setattr(postings_store, "_WORTH_A_PROCESS", 0)
    send, sent = side_process.SideProcess.send, []

    def watched(process, batch):
        if dies:
            process.close()
            raise BrokenPipeError
        send(process, batch)
        sent.extend(batch)

    monkeypatch.setattr(side_process.SideProcess, "send", watched)
    if not dies:
        monkeypatch.setattr(postings_store, "_in_this_thread", None)
    behind.answer("index", embeddings=True)
    assert not search(behind).not_searched
    assert len(sent) == (0 if dies else len(FILES))
    assert behind.data("explain", question=QUESTION) == expected
