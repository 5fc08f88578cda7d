"""Adding a direct unit test never removes another test from a selection."""

import random

import pytest

from lodemap_verify import ids
from tests.support.sample_projects import chosen


def python_program(rng):
    """Its files, and for each symbol the statement that uses it directly."""
    files, uses = {"pyproject.toml": ""}, {}
    for n in range(4):
        base = rng.choice(["", "(lib.Base)", f"(m{n - 1}.C{n - 1})" if n else ""])
        mark = rng.choice(["", "@lib.wrap\n", "@lib.app.route('/')\n"])
        calls = "".join(
            f"def g{n}{k}(x): {rng.choice(['x.run()', 'x.run()', *uses.values()])}\n"
            for k in range(rng.randrange(4))
        )
        imports = "".join(f"import m{k}\n" for k in range(n))
        files[f"m{n}.py"] = (
            f"import lib\n{imports}K{n} = 1\n{mark}def f{n}(): pass\n"
            f"class C{n}{base}:\n    def run(self): pass\n    def hook{n}(self): pass\n{calls}"
        )
        uses |= {f"m{n}.py#K{n}": f"print(m{n}.K{n})", f"m{n}.py#f{n}": f"m{n}.f{n}()"}
        uses |= {f"m{n}.py#C{n}": f"m{n}.C{n}()", f"m{n}.py#C{n}.run": f"m{n}.C{n}().run()"}
        uses[f"m{n}.py#C{n}.hook{n}"] = f"m{n}.C{n}().hook{n}()"
    others = [*["lib.load('m1')", "lib.find('f2')", "lib.make().run()"] * 3, *uses.values()]
    for n in range(8):
        files |= python_test(f"t{n}", rng.choice(others))
    return files, uses


def python_test(name, statement):
    module = statement.removeprefix("print(").partition(".")[0]
    return {f"test_{name}.py": f"import {module}\ndef test_{name}():\n    {statement}\n"}


def java_program(rng):
    files, uses = {"pom.xml": "<project/>"}, {}
    for n in range(4):
        base = rng.choice(["", " implements lib.Rule", f" extends C{n - 1}" if n else ""])
        call = rng.choice(["", *uses.values()])
        files[f"src/main/java/C{n}.java"] = (
            f"class C{n}{base} {{\n {'@Override' if base else ''} public void run() {{}}\n"
            f" void hook{n}() {{ {call} }}\n}}\n"
        )
        uses |= {f"C{n}.run": f"new C{n}().run();", f"C{n}.hook{n}": f"new C{n}().hook{n}();"}
    others = [*[f"lib.App.serve(new C{n}());" for n in range(4)] * 2, *uses.values()]
    for n in range(8):
        files |= java_test(f"t{n}", rng.choice(others))
    return files, uses


def java_test(name, statement):
    text = f"class {name}Test {{\n @Test void runs() {{ {statement} }}\n}}\n"
    return {f"src/test/java/{name}Test.java": text}


def selected_files(project, target):
    """Each file holds one test."""
    answer = project.answer("impact", targets=target, limit=999)
    assert not answer.whole and not answer.candidates
    return {ids.file_of(test.id) for test in answer.tests}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("program", "test"), [(python_program, python_test), (java_program, java_test)]
)
def test_in_random_programs(project, program, test, seed):
    rng = random.Random(seed)
    files, uses = program(rng)
    project.write(files)
    selected = {target: selected_files(project, target) for target in uses}
    assert any(selected.values())
    for number, tested in enumerate(rng.sample(list(uses), 6)):
        added = test(f"new{number}", uses[tested])
        project.write(added)
        for target, before in selected.items():
            selected[target] = selected_files(project, target)
            assert before <= selected[target], (target, tested)
        assert added.keys() <= selected[tested]


def test_a_library_calls_an_override_that_the_program_calls_too(project):
    project.write(
        {
            "orders.py": """\
                from orm import Model
                class Order(Model):
                    def save(self): super().save()
                    def total(self): return 0
                def close(order: Order):
                    order.save()
                    order.total()
                """,
            "test_orders.py": """\
                from orders import Order, close
                def test_close(): close(None)
                def test_create(): Order.objects.create()
                """,
        }
    )
    assert chosen(project, targets="Order.save")[1] == {"test_close", "test_create"}
    assert chosen(project, targets="Order.total")[1] == {"test_close"}
