from lodemap_server.storage.trust import is_trusted


def test_trust_covers_a_repository_and_its_worktrees_until_revoked(project, tmp_path):
    project.write({"a.py": ""}).commit().git("worktree", "add", "-q", str(tmp_path / "other"))
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    (tmp_path / "pointer").mkdir()
    (tmp_path / "pointer/.git").write_text(f"gitdir: {project.root}/.git\n")
    roots = [str(tmp_path / name) for name in ("project", "other", "clone", "pointer")]
    assert not any(map(is_trusted, roots))
    assert project.run("trust").stdout == f"trusting {project.root}\n"
    assert list(map(is_trusted, roots)) == [True, True, False, False]
    project.run("trust", "--revoke")
    assert not any(map(is_trusted, roots))
