"""What git's history says of each file."""

import sys

import numpy as np
import pytest

from lodemap_index.files import git
from lodemap_index.search.history import History
from lodemap_index.search.terms import terms_in

PATHS = ["queue.go", "cart.go", "tax.go", "never.go"]


def change(project, message, *paths):
    for path in paths:
        file = project.root / path
        project.write({path: (file.read_bytes() if file.exists() else b"") + b"x\n"})
    project.git("add", "-A")
    project.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message)


def matching(root, question, paths=PATHS):
    return History(str(root)).matching(paths, dict.fromkeys(terms_in(question), 1.0))


def found(scores, paths=PATHS):
    return [paths[n] for n in np.argsort(-scores, kind="stable") if scores[n] > 0]


@pytest.fixture
def shop(project):
    project.write(dict.fromkeys(PATHS, "")).commit()
    change(project, "Fix the retry of uploads", "queue.go")
    change(project, "Fix rounding", "cart.go", "tax.go")
    change(project, "Fix the total", "cart.go")
    return project


def test_a_question_leads_to_the_files_changed_under_its_words(shop):
    assert found(matching(shop.root, "retrying an upload")) == ["queue.go"]
    assert found(matching(shop.root, "fix uploads")) == ["queue.go", "cart.go", "tax.go"]
    assert found(matching(shop.root, "invoices")) == found(matching(shop.root, "")) == []


def test_the_heavier_term_decides(shop):
    history, (upload, total) = History(str(shop.root)), terms_in("upload total")
    assert found(history.matching(PATHS, {upload: 3, total: 1})) == ["queue.go", "cart.go"]
    assert found(history.matching(PATHS, {upload: 1, total: 3})) == ["cart.go", "queue.go"]


def test_sweeping_commits_merges_and_other_branches_say_nothing(shop):
    change(shop, "Sweep", "cart.go", *[f"{n}.go" for n in range(30)])
    shop.git("checkout", "-qb", "side")
    change(shop, "Later", "tax.go")
    shop.git("checkout", "-q", "main")
    assert not matching(shop.root, "sweep later").any()
    shop.git("merge", "-q", "--no-ff", "-m", "Join", "side")
    assert not matching(shop.root, "join").any()
    assert found(matching(shop.root, "later")) == ["tax.go"]


def test_odd_commits_and_names_below_a_root_inside_the_repository(shop):
    change(shop, "Print labels " + "long " * 99, "web/größe x.go", "cart.go")
    change(shop, "", "web/silent.go")
    change(shop, "Nothing")
    paths = ["größe x.go", "silent.go", "cart.go"]
    assert found(matching(shop.root / "web", "label", paths), paths) == ["größe x.go"]


@pytest.mark.parametrize("kind", ["no repository", "no commit", "shallow", "no git"])
def test_no_history(shop, new_project, monkeypatch, kind):
    other = new_project("other")
    if kind == "no commit":
        other.git("init", "-q")
    elif kind == "shallow":
        other.git("clone", "-q", "--depth=1", shop.root.as_uri(), ".")
    elif kind == "no git":
        other = shop
        monkeypatch.setenv("PATH", "")
    history = History(str(other.root))
    assert history.is_current()
    assert matching(other.root, "fix total").tolist() == [0] * 4


@pytest.mark.parametrize(("left_out", "files"), [("blob:none", ["queue.go"]), ("tree:0", [])])
def test_a_partial_clone_fetches_nothing(shop, new_project, left_out, files):
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = new_project("clone")
    clone.git("clone", "-q", "--no-checkout", f"--filter={left_out}", shop.root.as_uri(), ".")
    before = clone.git("count-objects", "-v")
    assert found(matching(clone.root, "upload")) == files
    assert clone.git("count-objects", "-v") == before


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_the_program_that_the_repository_names_for_signatures_is_not_run(shop, tmp_path):
    program, ran = tmp_path / "check", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch '{ran}'\n")
    program.chmod(0o755)
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n"
    signed = shop.git("cat-file", "commit", "HEAD").replace("\n\n", signature, 1)
    commit = git.run(str(shop.root), "hash-object", "-wtcommit", "--stdin", given=signed)
    shop.git("update-ref", "HEAD", commit.strip())
    shop.git("config", "gpg.program", str(program))
    shop.git("config", "log.showSignature", "true")
    assert found(matching(shop.root, "total")) == ["cart.go"]
    assert not ran.exists()
    shop.git("log", "-1")
    assert ran.exists()


def test_output_is_cut_at_its_limit(shop):
    said = git.start_of_output(str(shop.root), "log", "--format=%s", most_bytes=7, seconds=60)
    assert said == b"Fix the"


@pytest.mark.parametrize("is_linked", [False, True])
def test_it_is_current_until_head_moves(shop, new_project, monkeypatch, is_linked):
    # Else git would be asked anyway, because the files were written a moment ago.
    monkeypatch.setattr("lodemap_index.search.history.settled", lambda stamp: stamp)
    if is_linked:
        main, shop = shop, new_project("linked")
        main.git("worktree", "add", "-q", str(shop.root))
    history = History(str(shop.root))
    shop.git("checkout", "-qb", "side")
    shop.git("pack-refs", "--all")
    assert history.is_current()
    change(shop, "More", "tax.go")
    assert not history.is_current()
    history = History(str(shop.root))
    shop.git("checkout", "-q", "HEAD~")
    assert not history.is_current()


def test_a_first_commit_is_noticed(project):
    history = History(str(project.root))
    project.commit()
    assert not history.is_current()
