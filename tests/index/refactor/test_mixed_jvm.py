"""Overrides, renames and tests across Java, Kotlin and Scala. Uses are in `cases/jvm_mixed.txt`."""

import pytest

USER = """
public class User {
    private int age;
    public int getAge() { return age; }
    public void setAge(int age) {}
    public boolean isActive() { return true; }
}
"""
NAMED = {
    "Named.kt": "interface Named { var name: String }\nfun f(n: Named) = n.name\n",
    "Dog.java": """
        class Dog implements Named {
            public String getName() { return ""; }
            public void setName(String text) { setName(getName()); }
        }
    """,
}


def renamed(project, target, name):
    answer = project.answer("edit", edits=[{"target": target, "rename": name}])
    return {path: (project.root / path).read_text() for path in answer.files}


def implementations(project, target):
    return project.ask("graph", target=target, relation="implementations")


def test_overrides_are_found_and_renamed_in_each_language(project):
    project.write(
        {
            "Store.java": """
                public interface Store<T> {
                    void put(T item, int count, Object tag, String[] notes);
                    int size();
                }
            """,
            "Disk.kt": """
                open class Disk : Store<String> {
                    override fun put(item: String, count: Int, tag: Any, notes: Array<String>) {}
                    fun put(item: String, count: Long, tag: Any, notes: Array<String>) {}
                    override fun size() = 0
                }
            """,
            "Cloud.scala": """
                class Cloud extends Disk {
                  override def put(item: String, count: Int, tag: Any, notes: Array[String]) = ()
                  override def size: Int = 1
                }
            """,
        }
    )
    for target in "Store", "Store.put", "Store.size":
        found = implementations(project, target)
        assert "Disk.kt" in found and "Cloud.scala" in found
    texts = renamed(project, "Store.put", "add")
    assert [texts[path].count(" add(") for path in sorted(texts)] == [1, 1, 1]
    assert "put(item: String, count: Long" in texts["Disk.kt"]


@pytest.mark.parametrize(
    ("target", "name", "before", "after"),
    [
        ("getAge", "getYears", "u.age + u.getAge()", "u.years + u.getYears()"),
        ("getAge", "years", "u.age", "u.years()"),
        ("getAge", "getYears", "u.age = u.age + 1", "u.setAge(u.years + 1)"),
        ("setAge", "setYears", "u?.age = u.age", "u?.setYears(u.age)"),
        ("isActive", "isLive", "u.isActive", "u.isLive"),
        ("isActive", "live", "u.isActive && u.isActive()", "u.live() && u.live()"),
        ("User.age", "years", "u.age", "u.age"),
    ],
)
def test_renaming_an_accessor_respells_kotlins_property(project, target, name, before, after):
    project.write({"User.java": USER, "Use.kt": f"fun f(u: User) {{\n    {before}\n}}\n"})
    renamed(project, target, name)
    assert (project.root / "Use.kt").read_text() == f"fun f(u: User) {{\n    {after}\n}}\n"


@pytest.mark.parametrize(
    ("code", "name", "cause"),
    [
        ("u.age++", "getYears", "write that as an assignment"),
        ("u.age += 1", "getYears", "write that as an assignment"),
        ("u.age", "getObject", "reserved in Use.kt"),
        ("u.age + u.years", "getYears", "would hide"),
    ],
)
def test_a_rename_that_kotlin_could_not_follow_is_refused(project, code, name, cause):
    use = f"val User.years get() = 1\nfun f(u: User) {{\n    {code}\n}}\n"
    project.write({"User.java": USER, "Use.kt": use})
    assert cause in project.refusal("edit", edits=[{"target": "getAge", "rename": name}])


@pytest.mark.parametrize(("target", "name"), [("Named.name", "title"), ("Dog.getName", "getTitle")])
def test_a_property_is_renamed_with_the_accessors_that_override_it(project, target, name):
    project.write(NAMED)
    assert "Dog.getName" in implementations(project, "Named.name")
    assert "accessor of" in project.refusal("edit", edits=[{"target": "getName", "rename": "x"}])
    texts = renamed(project, target, name)
    assert texts["Named.kt"] == NAMED["Named.kt"].replace("name", "title")
    assert "void setTitle(String text) { setTitle(getTitle()); }" in texts["Dog.java"]


def test_compiled_names_follow_a_rename_unless_they_are_given(project):
    project.write(
        {
            "Door.kt": 'class Door(var isOpen: Boolean, @get:JvmName("size") val size: Int)\n',
            "Key.scala": "object Key { var turns = 0; def fits(d: Door) = d.isOpen }\n",
            "Use.java": """
                class Use { void f(Door d) {
                    d.setOpen(d.isOpen()); Key$.MODULE$.turns_$eq(d.size() + Key.turns());
                } }
            """,
        }
    )
    for target, name in {"isOpen": "ajar", "size": "width", "turns": "n", "Key": "Lock"}.items():
        renamed(project, target, name)
    expected = "d.setAjar(d.getAjar()); Lock$.MODULE$.n_$eq(d.size() + Lock.n());"
    assert expected in (project.root / "Use.java").read_text()
    assert "d.getAjar" in (project.root / "Key.scala").read_text()


def test_an_edit_reports_what_it_breaks_in_another_language(project):
    project.write({"User.java": USER, "Use.kt": "fun f(u: User) = u.age\n"})
    assert "Use.kt:1" in project.ask("edit", edits=[{"target": "getAge", "place": "delete"}])


def test_a_change_selects_the_tests_in_another_language(project):
    def test(name, code):
        return f"import org.junit.Test\nclass {name} {{\n    @Test fun runs() {{ {code} }}\n}}\n"

    project.write(
        {
            "build.gradle.kts": "",
            "src/main/java/User.java": USER,
            "src/test/kotlin/AgeTest.kt": test("AgeTest", "User().age"),
            "src/test/kotlin/OtherTest.kt": test("OtherTest", "User().isActive"),
        }
    )
    found = project.ask("impact", targets=["User.getAge"])
    assert " uses User.getAge:\n  src/test/kotlin/AgeTest.kt::AgeTest::runs\n may" in found


def test_a_receiver_that_is_unknown_stays_possible(project):
    project.write({"User.java": USER, "Use.kt": "fun f() = load(User()).age\n"})
    answer = project.answer("references", target="User.getAge", possible=True)
    assert not answer.references and "Use.kt" in [use.path for use in answer.possible]


def test_a_build_script_does_not_make_a_project_mixed(project):
    project.write({"User.java": USER, "build.gradle.kts": "User().isActive()\n"})
    assert not project.uses("User.isActive")
    project.write({"Use.kt": "fun f() = User().isActive\n"})
    assert "Use.kt:1" in project.uses("User.isActive")


@pytest.mark.parametrize("name", ["hasNext", "plusAssign", "div", "rangeTo"])
def test_renaming_what_kotlins_syntax_calls_gives_a_warning(project, name):
    source = "class Walk { operator fun hasNext() = false; operator fun plusAssign(n: Int) {} }"
    project.write(
        {
            "Walk.kt": f"{source}\noperator fun Walk.div(n: Int) = n\n",
            "Day.java": "class Day { public Day rangeTo(Day end) { return end; } }\n",
        }
    )
    answer = project.ask("edit", edits=[{"target": name, "rename": "other"}], preview=True)
    assert "warning: the language or" in answer
