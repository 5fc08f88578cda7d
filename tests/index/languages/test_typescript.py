import pytest


def lines(answer, key="references"):
    return [(use["path"], use["line"]) for use in answer.get(key, [])]


@pytest.fixture
def references(project):
    return lambda target: project.data("references", target=target, possible=True)


def test_a_component_is_its_file(project, references):
    project.write(
        {
            "MyButton.vue": "<template><b /></template>\n",
            "other/MyButton.vue": "<script>export default {}</script>\n",
            "Setup.vue": """\
                <script setup>import MyButton from "./MyButton.vue"</script>
                <template><MyButton />
                <my-button />
                <!-- <MyButton /> --></template>
                """,
            "Options.vue": """\
                <script>import B from "./MyButton"
                export default { components: { Knob: B } }</script>
                <template><knob /></template>
                """,
            "Unimported.vue": "<template><my-button /></template>\n",
        }
    )
    answer = references("MyButton.vue")
    assert set(lines(answer)) == {(f"{n}.vue", i) for n in ("Options", "Setup") for i in (1, 2, 3)}
    assert lines(answer, "possible") == [("Unimported.vue", 1)]


def test_a_lazy_component_keeps_its_users(project, references):
    project.write(
        {
            "Page.jsx": "export default memo(function Page() {})\n",
            "App.jsx": 'const Late = lazy(() => import("./Page"));\n<Late />;\n',
        }
    )
    assert {("App.jsx", 1), ("App.jsx", 2)} <= set(lines(references("Page.jsx#Page")))


def test_a_typed_property_shares_the_uses_of_its_function(project, references):
    project.write(
        {
            "a.ts": "export function make() {\n function load() {}\n return { run: load } }\n",
            "b.ts": 'import { make } from "./a";\nmake().run();\n',
        }
    )
    assert lines(references("load")) == [("a.ts", 3), ("b.ts", 2)]
