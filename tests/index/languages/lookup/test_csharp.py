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
