"""What a package.json's scripts are read as. No process starts."""

import json
import os
from dataclasses import replace

import pytest

from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project
from lodemap_verify.runners import javascript_choice
from lodemap_verify.runners.javascript import packages
from lodemap_verify.runners.javascript.launch import launch_of
from lodemap_verify.runners.javascript.run import TOOLS
from lodemap_verify.runners.javascript.scripts import ENV_LOADERS, PROGRAMS, script_of
from lodemap_verify.runners.javascript.tool import matches_glob

PROJECT = Project("", "node", "package.json")
OTHERS = {"unit": "TZ=UTC jest src", "lint": "eslint . --plugin jest", "build": "tsc -p ."}


def reader(test, **others):
    files = {"package.json": json.dumps({"scripts": {"test": test, **OTHERS, **others}})}
    return lambda path: files.get(path, "")


@pytest.fixture
def site(tmp_path, monkeypatch):
    root = tmp_path / "my shop"
    bins = {each.command: each.package for each in PROGRAMS.values() if each.package} | ENV_LOADERS
    for command, package in bins.items():
        (home := root / "node_modules" / package).mkdir(parents=True)
        (home / "package.json").write_text(json.dumps({"bin": {command: command}}))
        (home / command).touch()
    (root / "test/deep/er").mkdir(parents=True)
    for name in "test/a.js", "test/deep/b.js", "test/deep/er/c.js":
        (root / name).touch()
    monkeypatch.delenv("NODE_OPTIONS", raising=False)
    return ProjectDir(str(root), PROJECT, [], lambda path: "", "", lambda: None)


def launched(site, test, **changes):
    """Each call as one line, and the notes."""
    site = replace(site, read=reader(test), **changes)
    lines, notes = [], []
    for call in script_of("", "test", site.read).calls:
        launch = launch_of(site, call, TOOLS[call.program.runner])
        usual = "PATH", "PWD", "INIT_CWD", "NO_COLOR"
        own = [f"{name}={value}" for name, value in launch.env.items() if name not in usual]
        command = [os.path.basename(word) for word in launch.command]
        words = [*own, *command, *launch.options, "|", *launch.paths]
        lines.append(" ".join(word for word in words if not word.startswith("npm_")).strip(" |"))
        notes += launch.notes
    return "; ".join(lines), " ".join(notes)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("NODE_OPTIONS=--experimental-vm-modules jest", "NODE_OPTIONS=--experimental-vm-modules node jest"),
        ('A=1 B="$A ${C:-two}" D=\'$A\' npx --no-install jest', "A=1 B=1 two D=$A node jest"),
        ("node --expose-gc -r ./a.js node_modules/jest/bin/jest.js -i", "node --expose-gc -r a.js jest -i"),
        ("node --inspect-brk $(yarn bin jest) --watchAll -u --coverage src", "node jest | src"),
        ("jest --reporters a b --selectProjects c d --testPathPattern=e", "node jest --selectProjects c d | e"),
        ("jest --testPathIgnorePatterns /dist/ -t /x/", "node jest --testPathIgnorePatterns /dist/ -t /x/"),
        ("node --import ./setup.js --test --test-reporter spec test", "node --import ./setup.js | test"),
        ("tsx --test 'test/**/*.js'", "node tsx | test/**/*.js"),
        ("mocha test/**/*.js -r ts-node/register -R dot --exit x", "node mocha -r ts-node/register --exit | test/deep/b.js x"),
        ("cross-env TZ=UTC vitest run --config x --coverage.enabled true", "TZ=UTC node vitest --config x"),
        ("export A=1; set B=2&& yarn -s vitest watch --ui", "A=1 B=2 node vitest"),
        ("npm run lint && npm run -s unit -- -i && pnpm exec playwright test", "TZ=UTC node jest -i | src; node playwright test"),
        ("run-s lint 'un*'", "TZ=UTC node jest | src"),
        ("node --run unit", "TZ=UTC node jest | src"),
        ("c8 --reporter text yarn unit", "TZ=UTC node jest | src"),
        ("nyc -i esm ./node_modules/.bin/_mocha 2>&1 | tee log", 'NODE_OPTIONS= --require "esm" node mocha'),
        ("react-scripts test --env=jsdom || exit 0", "node react-scripts test --env=jsdom"),
        ("dotenv -e .env.test -- jest", "node dotenv -e .env.test -- node jest"),
        ("URL=postgres://a:b@c/d BASE=/api/v1 DB=file:./a.db jest", "URL=postgres://a:b@c/d BASE=/api/v1 DB=file:./a.db node jest"),
        ("npm test", ""),
        ("node run.js --test; node run.js node_modules/.bin/jest; node --eval=1 --test", ""),
        ("npm run unit --workspaces", ""),
        ("echo jest && playwright install && vitest bench", ""),
        ("jest 'unclosed", ""),
    ],
)  # fmt: skip
def test_a_script_gives_its_variables_and_options(site, script, expected):
    assert launched(site, script) == (expected, "")


@pytest.mark.parametrize(
    ("script", "withheld"),
    [
        ("jest --config ../a.js", "--config ../a.js"),
        ("jest --rootDir=/etc", "--rootDir=/etc"),
        ("jest --config=$PWD/../a.js", "--config=$PWD/../a.js"),
        ("jest --config=link/a.js", "--config=link/a.js"),
        ("jest ~/a", "~/a"),
        ("jest lin*", "lin*"),
        ("jest --roots '<rootDir>/..'", "--roots '<rootDir>/..'"),
        ("NODE_OPTIONS='-r /nowhere/a.js' jest", "NODE_OPTIONS='-r /nowhere/a.js'"),
        ("PATH=bin:$PATH jest", "PATH=bin:$PATH"),
        ("LD_PRELOAD=./a.so jest", "LD_PRELOAD=./a.so"),
        ("KEYS=/etc/keys jest", "KEYS=/etc/keys"),
        ("xvfb-run -a jest", "xvfb-run -a"),
        ("dotenv -- sh run.sh jest", "dotenv -- sh run.sh"),
        ("cd .. && jest", "cd .."),
    ],
)
def test_programs_and_outside_paths_need_trust(site, script, withheld):
    os.symlink(os.path.dirname(site.root), os.path.join(site.root, "link"))
    command, note = launched(site, script)
    assert command == "node jest" and f"`{withheld}`" in note and "`lodemap trust`" in note
    if not script.startswith("cd"):
        assert launched(site, script, is_trusted=True)[1] == ""


def test_the_callers_own_options_and_the_roots_name_need_no_trust(site, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "-r /etc/a.js")
    script = 'NODE_OPTIONS="$NODE_OPTIONS --inspect --trace-warnings" jest -c "$PWD/a.js"'
    expected = f"NODE_OPTIONS=-r /etc/a.js --trace-warnings node jest -c {site.root}/a.js"
    assert launched(site, script) == (expected, "")


def test_what_only_a_shell_knows_is_named(site):
    command, note = launched(site, "A=`date` mocha --exit $(find test -name '*.js')")
    assert command == "node mocha --exit"
    assert "$(find test -name '*.js')" in note and "A=`date`" in note and ".lodemap.toml" in note


def test_steps_are_told_from_checks():
    read = reader("yarn lint && jest && codecov", pretest="run-s build typecheck", typecheck="tsc")
    script = script_of("", "test", read)
    assert [step.text for step in script.calls[0].before] == ["tsc -p ."]
    assert script.left_out == ["tsc", "eslint", "codecov"]
    assert not script_of("", "test", read, runs_hooks=False).calls[0].before


@pytest.mark.parametrize("manifest", ["", "[]", "{", '{"scripts": []}', '{"scripts": {"test": 1}}'])
def test_a_malformed_manifest_has_no_calls(manifest):
    assert not script_of("", "test", lambda path: manifest).calls


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("test", True),
        ("./test/**/*.{js,ts}", True),
        ("test/**/*.+(spec|test).ts", True),
        ("test/*.ts", False),
        ("tes", False),
    ],
)
def test_patterns_choose_files(pattern, expected):
    assert matches_glob(pattern, "./test/unit/a.spec.ts") == expected


PLAYWRIGHT = {
    "e2e/base.ts": "import { test as base } from '@playwright/test'",
    "e2e/a.spec.ts": "import { test } from './base.js'\ntest('a', () => {})",
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package.json": '{"devDependencies": {"mocha": "11"}}', "test/a.js": "it('a')"}, "mocha"),
        ({"package.json": '{"devDependencies": {"jest": "30"}}', **PLAYWRIGHT}, "playwright"),
        ({"package.json": '{"jest": {}}', "a.test.js": "it('a')", **PLAYWRIGHT}, "jest"),
        ({"package.json": '{"scripts": {"test": "playwright test && vitest"}}'}, "vitest"),
        ({"package.json": '{"scripts": {"test:unit": "tsx --test"}}'}, "node"),
        ({"package.json": '{"scripts": {"test": "ava"}}', "test/a.js": "test('a')"}, ""),
    ],
)
def test_the_runner_is_chosen(files, expected):
    tests = [path for path in files if path != "package.json"]
    assert javascript_choice.chosen(PROJECT, tests, lambda path: files.get(path, "")) == expected


def test_a_remedy_names_the_package_manager(tmp_path):
    (inner := tmp_path / "packages/a").mkdir(parents=True)
    assert packages.how_to_install(str(inner)) == "run `npm install`"
    (tmp_path / "yarn.lock").touch()
    assert packages.how_to_install(str(inner)) == "run `yarn install`"
    (tmp_path / "package.json").write_text('\ufeff{"packageManager": "pnpm@10.0.0"}', "utf-8")
    assert packages.how_to_install(str(inner)) == "run `pnpm install`"
