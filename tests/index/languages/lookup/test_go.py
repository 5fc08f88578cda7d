"""`replace` in go.mod and go.work, and imports that neither explains."""

import pytest

from tests.index.languages.lookup.verdicts import verdict

REQUIRE = "module corp.test/app\nrequire (\n\tup.test/lib v1.0.0 // indirect\n)\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"app/go.mod": REQUIRE + "replace up.test/lib => ../fork\n"}, "certain"),
        ({"app/go.mod": REQUIRE + 'replace (\n"up.test/lib" v1.0.0 => "../fork/" // x\n)'}, "certain"),
        ({"go.work": "go 1.22\nuse ./app\nreplace up.test/lib => ./fork\n"}, "certain"),
        (
            {
                "go.work": "use (\n./app\n./tool\n)\n",
                "tool/go.mod": "module tool\nreplace up.test/lib => ../fork\n",
            },
            "certain",
        ),
        ({"tool/go.mod": "module tool\nreplace up.test/lib => ../fork\n"}, "possible"),
        ({"app/go.mod": "module corp.test/app\n"}, "possible"),
        ({"app/go.mod": REQUIRE + "replace up.test/lib => corp.test/fork v1.1.0\n"}, "possible"),
        ({"app/go.mod": REQUIRE + "replace up.test/lib => /src/shop/fork\n"}, "possible"),
        ({"app/go.mod": REQUIRE + "replace up.test/lib => /src/elsewhere\n"}, "none"),
        ({"app/go.mod": REQUIRE + "// replace up.test/lib => ../fork\n"}, "none"),
        ({"app/go.mod": REQUIRE + "replace up.test/lib => other.test/lib v1.1.0\n"}, "none"),
    ],
)  # fmt: skip
def test_a_required_module_is_ours_where_it_is_replaced(project, files, expected):
    project.write(
        {
            "app/go.mod": REQUIRE,
            "app/main.go": 'package main\nimport "up.test/lib/wire"\nfunc main() { wire.Dial() }\n',
            "fork/go.mod": "module corp.test/fork\n",
            "fork/wire/wire.go": "package wire\nfunc Dial() {}\n",
        }
        | files
    )
    assert verdict(project, "Dial", "app/main.go") == expected


def test_a_namesake_of_a_standard_package_is_not_imported(project):
    project.write(
        {
            "go.mod": "module app\n",
            "main.go": 'package main\nimport "net/http"\nfunc main() { http.Get("") }\n',
            "internal/http/get.go": "package http\nfunc Get(string) {}\n",
        }
    )
    assert verdict(project, "Get", "main.go") == "none"


@pytest.mark.parametrize("path", ["up.test/wire/v2", "up.test/wire.v2"])
def test_a_major_version_is_no_part_of_a_folder_s_name(project, path):
    project.write(
        {
            "app/go.mod": "module app\n",
            "app/main.go": f'package main\nimport "{path}"\nfunc main() {{ wire.Dial() }}\n',
            "wire/wire.go": "package wire\nfunc Dial() {}\n",
        }
    )
    assert verdict(project, "Dial", "app/main.go") == "possible"
