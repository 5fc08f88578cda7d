"""The names by which a Cargo package knows the workspace's crates."""

import pytest

from tests.index.languages.lookup.verdicts import verdict

ENGINE = '[package]\nname = "shop-engine"\n[lib]\nname = "motor"\n'
WORKSPACE = """
[workspace.dependencies]
shop-engine = { path = "engine" }
drive-train = { path = "engine", package = "shop-engine" }
"""


def judged(project, crate, dependencies, engine=ENGINE):
    project.write(
        {
            "Cargo.toml": WORKSPACE,
            "engine/Cargo.toml": engine,
            "engine/src/lib.rs": "pub mod parts { pub fn start() {} }\n",
            "app/Cargo.toml": f'[package]\nname = "app"\n[dependencies]\n{dependencies}\n',
            "app/src/main.rs": f"fn main() {{ {crate}::parts::start() }}\n",
        }
    )
    return verdict(project, "start", "app/src/main.rs")


@pytest.mark.parametrize(
    ("crate", "dependencies", "expected"),
    [
        ("motor", 'shop-engine = { path = "../engine" }', "certain"),
        ("motor", "shop-engine.workspace = true", "certain"),
        ("drive_train", "drive-train = { workspace = true }", "certain"),
        ("power", 'power = { path = "../engine", package = "shop-engine" }', "certain"),
        ("motor", "[target.'cfg(unix)'.dev-dependencies]\nshop-engine.workspace = true", "certain"),
        (
            "power",
            'power = { # it\'s }\n path = "../engine", x = ["#}", { y = 1, }],\n'
            ' package = "shop-engine", # why\n}',
            "certain",
        ),
        ("motor", "", "possible"),
        ("power", 'power = { path = "../engine", package = "shop-engine" }\n=======', "possible"),
        ("tokio", "not toml", "none"),
        ("power", "power.workspace = true", "possible"),
        ("motor", "not toml", "possible"),
        ("motor", 'motor = "1"', "none"),
        ("tokio", "", "none"),
    ],
)
def test_a_crate_s_name(project, crate, dependencies, expected):
    assert judged(project, crate, dependencies) == expected


@pytest.mark.parametrize("crate", ["motor", "shop_engine"])
def test_a_crate_with_a_broken_manifest_may_be_ours(project, crate):
    assert judged(project, crate, "shop-engine.workspace = true", ENGINE + "oops") == "possible"


def test_a_path_tells_namesakes_apart(project):
    project.write({"app/old/Cargo.toml": ENGINE, "app/old/src/lib.rs": ""})
    assert judged(project, "motor", 'shop-engine = { path = "../engine" }') == "certain"
