"""Credentials are neither served nor copied, whatever the repository's settings say."""

import pytest

KEY = "-----BEGIN RSA PRIVATE KEY-----\nhunter2AAAAAAAAAAAAAAAAAAAA\n"
LINE = "hunter2+" * 8
BY_NAME = [
    *(".aws/credentials", "ops/.kube/config", ".docker/config.json", ".streamlit/secrets.toml"),
    *("prod.tfvars", "a.auto.tfvars.json", "terraform.tfstate", "terraform.tfstate.backup"),
    *(".dev.vars", ".dev.vars.staging", ".env", "deploy/.env.local"),
    *(".env~", "prod.tfvars.bak", ".aws/credentials.old", "terraform.tfstate.12.backup"),
    *(".envs/.production/.django", ".secrets/token", "example.com.key"),
]
BY_CONTENT = {
    "runbook.md": f"# Deploying\n\n```\n{KEY}```\n",
    "k.pem": KEY,
    "quoted.md": f"> -----BEGIN RSA PRIVATE KEY-----\n> Proc-Type: 4,ENCRYPTED\n>\n> {LINE}\n",
    "ssh2.txt": f"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\nComment: mine\n{LINE}\n",
    "deploy/wide.txt": KEY.encode("utf-16"),
    "account.json": '{"private_key": "' + KEY.replace("\n", "\\n") + '"}',
}
SECRETS = dict.fromkeys(BY_NAME, "token = hunter2\n") | BY_CONTENT
HARMLESS = {
    "README.md": "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\nloadPrivateKeyFromFile",
    "terraform.tfvars.example": "token =",
    "prose.md": "It starts with `-----BEGIN PRIVATE KEY-----`; see loadPrivateKeyFromFile.",
    "cut.md": "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n",
    "blank.md": f"-----BEGIN PRIVATE KEY-----\n{'X' * 64}\n",
    "example.tfvars": "token =",
    "prod.example.tfvars.json": "{}",
    "client_secret_sample.json": "{}",
    ".dev.vars.example": "TOKEN=",
    "auth/credentials": "a page's name",
    "tfstate.py": "x = 1",
}
SETTINGS = [
    "",
    '[extensions]\n".pem" = "python"\n".md" = "javascript"\n[suffixes]\n".json" = "typescript"',
    'ignore = ["deploy/", "*.pem", "*.md"]',
    'include = ["*"]\nmax_file_bytes = 60',
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_no_setting_of_the_repository_lets_a_secret_out(project, settings):
    project.write({".lodemap.toml": settings}).commit().write(SECRETS | HARMLESS)
    assert project.answer("search", query="hunter2", mode="text").hits == []
    assert project.files().isdisjoint(SECRETS)
    taken = project.answer("maintain", action="snapshot")
    assert (taken.left_out, taken.kept) == (dict.fromkeys(SECRETS, "secret"), len(HARMLESS))


def test_samples_and_lookalikes_are_indexed(project):
    assert project.write(HARMLESS).files() == set(HARMLESS)
