import pytest

from tests.support.renames import renamed
from tests.support.routes import defined, possible

CHIP = """\
<script setup lang="ts">
interface Props { toneName: string; modelValue: string }
defineProps<Props>()
const emit = defineEmits(["update:toneName", "update:modelValue"])
</script>
<template><b>{{ toneName }}</b></template>
"""
PAGE = """\
<script setup lang="ts">
import Chip from "./Chip.vue"
import Other from "./Other.vue"
const toneName = "red"
const all = { toneName: "blue" }
</script>
<template>
  <Chip tone-name="red" v-model="text" />
  <Chip v-bind:toneName="x" />
  <Chip v-model:tone-name.trim="x" @update:toneName="y" />
  <Chip :tone-name />
  <Chip v-bind="{ toneName: x, other: { toneName: 1 } }" />
  <Chip v-bind="all" />
  <Other tone-name="red" />
  <!-- <Chip tone-name="red" /> -->
</template>
"""
OTHER = "<script>\nexport default { props: { toneName: String } }\n</script>\n"


@pytest.fixture
def vue(project):
    project.write({"Chip.vue": CHIP, "Page.vue": PAGE, "Other.vue": OTHER})
    return project


def test_an_attribute_is_a_use_of_its_own_component_s_prop(vue):
    in_page = {use for use in vue.uses("Props.toneName") if use.startswith("Page")}
    assert in_page == {f"Page.vue:{line}" for line in (8, 9, 10, 11, 12)}
    assert "Page.vue:13" in possible(vue, "Props.toneName")
    assert defined(vue, "Page.vue:14:11") == ["Other.vue:2"]


def test_a_rename_keeps_each_spelling(vue):
    assert renamed(vue, "Props.toneName", "hueName", "Page.vue").splitlines()[7:14] == [
        '  <Chip hue-name="red" v-model="text" />',
        '  <Chip v-bind:hueName="x" />',
        '  <Chip v-model:hue-name.trim="x" @update:hueName="y" />',
        '  <Chip :hue-name="toneName" />',
        '  <Chip v-bind="{ hueName: x, other: { toneName: 1 } }" />',
        '  <Chip v-bind="all" />',
        '  <Other tone-name="red" />',
    ]
    assert "update:hueName" in (vue.root / "Chip.vue").read_text()


def test_a_model_that_is_renamed_is_named_by_its_parents(vue):
    assert 'v-model:label="text"' in renamed(vue, "Props.modelValue", "label", "Page.vue")


def test_a_variable_that_is_renamed_leaves_the_prop_its_name(vue):
    assert '<Chip :tone-name="shade" />' in renamed(vue, "Page.vue:4:7", "shade", "Page.vue")


@pytest.mark.parametrize(
    ("script", "target"),
    [
        ("export let tone = 1", "Chip.svelte:2:12"),
        ("interface Props { tone: number }\nlet { tone }: Props = $props()", "Props.tone"),
    ],
)
def test_svelte_s_props(project, script, target):
    head = '<script>\nimport Chip from "./Chip.svelte"\nlet tone\n</script>\n'
    project.write(
        {
            "Chip.svelte": f'<script lang="ts">\n{script}\n</script>\n',
            "Page.svelte": head + "<Chip tone={1} /><Chip {tone} /><Chip bind:tone /><b {tone} />",
        }
    )
    assert renamed(project, target, "hue", "Page.svelte").endswith(
        "<Chip hue={1} /><Chip hue={tone} /><Chip bind:hue={tone} /><b {tone} />"
    )


def test_a_variable_in_svelte_s_shorthand(project):
    project.write({"a.js": 'import "svelte"', "A.svelte": "<script>let id</script><b {id} />"})
    assert renamed(project, "A.svelte:1:13", "key", "A.svelte").endswith("<b id={key} />")


def test_a_prop_with_no_type_is_used_but_keeps_its_name(project):
    page = '<script>import Chip from "./Chip.svelte"</script>\n<Chip tone="red" />'
    project.write({"Chip.svelte": "<script>let { tone } = $props()</script>", "Page.svelte": page})
    assert defined(project, "Page.svelte:2:8") == ["Chip.svelte:1"]
    assert "{ tone: hue }" in renamed(project, "Chip.svelte:1:15", "hue", "Chip.svelte")
    assert (project.root / "Page.svelte").read_text() == page


def test_a_shorthand_is_one_use_of_its_variable(project):
    project.write({"a.js": 'import "svelte"', "A.svelte": "<script>let id</script>\n<b {id} />"})
    assert project.uses("A.svelte:1:13") == ["A.svelte:2"]


def test_a_tag_in_lower_case_may_be_the_imported_component(vue):
    tags = '<chip tone-name="a" />\n<other tone-name="a" />\n</template>'
    vue.write({"Page.vue": PAGE.replace("</template>", tags)})
    assert {"Page.vue:16", "Page.vue:17"} & set(possible(vue, "Props.toneName")) == {"Page.vue:16"}


@pytest.mark.parametrize("made", ["defineProps<Props>()", "withDefaults(defineProps<Props>(), {})"])
def test_the_object_of_props_has_their_type(vue, made):
    text = CHIP.replace("defineProps<Props>()", f"const props = {made}; props.toneName")
    vue.write({"Chip.vue": text.replace("{{ toneName }}", "{{ props.toneName }}")})
    assert renamed(vue, "Props.toneName", "hue", "Chip.vue").count("props.hue") == 2
