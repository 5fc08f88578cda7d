"""A `using` of a namespace that only a project out of sight declares."""

import pytest

from tests.index.languages.lookup.verdicts import verdict


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ('<ProjectReference Include="../Core/Core.csproj"/>', "certain"),
        ("<Unclosed>", "certain"),
        ('<Import Project="../references.props"/>', "possible"),
        ('<PackageReference Include="Core"/>', "possible"),
        ('<PackageReference Include="Shop.Sdk"/>', "none"),
    ],
)
def test_a_namespace_of_another_project(project, item, expected):
    project.write(
        {
            "Core/Core.csproj": "<Project/>",
            "Core/Till.cs": "namespace Shop.Core; public class Till { }",
            "App/App.csproj": f"<Project>{item}</Project>",
            "App/Main.cs": "using Shop.Core; class Main { Till till; }",
        }
    )
    assert verdict(project, "Core/Till.cs#Till", "App/Main.cs") == expected


def test_only_the_names_in_such_a_namespace_are_in_doubt(project):
    project.write(
        {
            "Core/Core.csproj": "<Project/>",
            "Core/Till.cs": "namespace Shop.Core; public class Till { }",
            "Core/Timer.cs": "namespace Shop.Other; public class Timer { }",
            "App/App.csproj": "<Project/>",
            "App/Main.cs": "using Shop.Core; using System.Threading; class Main { Timer timer; }",
        }
    )
    assert verdict(project, "Core/Timer.cs#Timer", "App/Main.cs") == "none"
