"""Notes stay with their project and their branch, whatever is moved or renamed."""

import shutil
import time

import pytest

from tests.support.notes import command, found, opened, save, sql

FILES = {"a.py": "x = 1\n", "LICENSE": "MIT\n", "deploy.sh": "true\n", "docs/a.md": "# A\n"}


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("is_deleted", [True, False])
@pytest.mark.parametrize("moved", [["deploy.sh"], ["deploy.sh", "docs"]])
def test_files_that_move_to_another_project_take_no_notes_along(
    new_project, has_git, is_deleted, moved
):
    alpha, beta = new_project("alpha").write(FILES), new_project("beta")
    key = save(alpha.commit() if has_git else alpha, "Alpha deploys on Fridays")
    alpha.close()
    for name in moved:
        (alpha.root / name).rename(beta.root / name)
    if is_deleted:
        shutil.rmtree(alpha.root)
    assert found(beta.commit() if has_git else beta) == []
    save(beta, "Beta uses tabs")
    assert is_deleted or found(alpha) == [key]


def test_a_repository_keeps_its_notes_when_all_its_files_go_to_another(new_project):
    alpha, beta = new_project("alpha").write(FILES).commit(), new_project("beta")
    key = save(alpha, "Alpha deploys on Fridays")
    for path in list(alpha.root.glob("[!.]*")):
        path.rename(beta.root / path.name)
    assert (found(beta), found(alpha)) == ([], [key])


@pytest.mark.parametrize("has_git", [True, False])
def test_notes_follow_a_project_whose_contents_move(new_project, has_git):
    old, new = new_project("old").write(FILES), new_project("new")
    key = save(old.commit() if has_git else old, "Use cents")
    old.close()
    for path in list(old.root.iterdir()):
        path.rename(new.root / path.name)
    assert found(new) == [key]


@pytest.mark.parametrize("staying", [{}, {"a.py": "", "b.py": ""}])
def test_a_small_folder_keeps_its_notes_when_all_that_it_had_moves(new_project, staying):
    moved = {"deploy.sh": ""} | ({"x.sh": "", "y.sh": ""} if staying else {})
    alpha, beta = new_project("alpha").write(moved), new_project("beta")
    key = save(alpha, "Alpha deploys on Fridays")
    alpha.close()
    for name in moved:
        (alpha.write(staying).root / name).rename(beta.root / name)
    assert (found(beta), found(alpha)) == ([], [key])


def test_notes_follow_a_folder_that_moves_and_starts_its_history_again(new_project, tmp_path):
    old = new_project("old").write(FILES).commit()
    key = save(old, "Use cents")
    old.close()
    shutil.rmtree(old.root.rename(tmp_path / "new") / ".git")
    assert found(new_project("new").write({"new.py": ""}).commit()) == [key]


@pytest.fixture
def on_feature(shop):
    shop.git("switch", "-qc", "feature")
    return save(shop, "Half migrated", scope="branch")


def test_notes_follow_a_branch_through_its_renames(shop, on_feature):
    for name in "second", "team/third":
        shop.git("branch", "-m", name)
        assert save(shop, "Half migrated", scope="branch") == on_feature
        assert found(shop) == found(shop, state="all") == [on_feature]
    shop.git("reflog", "expire", "--expire=all", "--all")
    shop.close()
    assert found(shop) == [on_feature]


def test_a_new_branch_of_the_old_name_or_a_copy_does_not_get_them(shop, on_feature, home):
    sql(home, "UPDATE notes SET body = json_set(body, '$.created', ?)", time.time() - 60)
    shop.close()
    shop.git("branch", "-m", "kept"), shop.git("branch", "-c", "a-copy")
    shop.git("switch", "-qc", "feature")
    own = save(shop, "Started again", scope="branch")
    for branch, notes in ("feature", [own]), ("a-copy", []), ("kept", [on_feature]):
        shop.git("switch", "-q", branch)
        assert found(shop) == notes


def test_a_rename_in_one_clone_takes_no_notes_from_another(shop, on_feature, new_project):
    clone = new_project("clone")
    clone.git("clone", "-q", str(shop.root), ".")
    shop.git("branch", "-m", "second")
    assert found(shop) == found(clone) == found(shop) == [on_feature]


def test_all_states_means_all_branches_even_deleted_ones(shop, on_feature):
    shop.git("switch", "-q", "main"), shop.git("branch", "-D", "feature")
    assert found(shop) == []
    assert found(shop, state="all") == found(shop, "migrated", state="all") == [on_feature]
    assert "(on the branch feature)" in shop.ask("recall", state="all")
    assert opened(shop, on_feature).other_branch == "feature"


def test_an_export_that_is_larger_than_a_request_imports_whole(
    project, new_project, tmp_path, monkeypatch
):
    monkeypatch.setenv("LODEMAP_DAEMON", "off")
    first = save(project, "Use cents")
    project.write({f"md/{n}.md": f"{n} " + "数" * 19_000 for n in range(160)})
    assert command(project, "notes", "import", "md").stdout == "imported 160 notes\n"
    save(project, "Use pence", supersedes=first)
    command(project, "notes", "export", str(path := tmp_path / "notes.json"))
    assert path.stat().st_size > 9_000_000
    other = new_project("other")
    assert command(other, "notes", "import", str(path)).stdout == "imported 162 notes\n"
    (old,), (new,) = found(other, state="archived"), found(other, limit=1)
    assert opened(other, old).why == f"by {new}"
