import pytest

from tests.support.routes import defined, possible

XML = "mappers/dishes.xml"
KITCHEN = {
    "s/Dish.java": "package s;\n@lombok.Data class Dish { long id; String name; Cook cook; }\n",
    "s/Cook.java": """\
package s;
class Cook {
  String name;
  String getName() { return name; }
  void setName(String text) {}
}
""",
    "t/Dishes.java": "package t;\ninterface Dishes { void find(); }\n",
    "s/Dishes.java": """\
package s;
import java.util.List;
import org.apache.ibatis.annotations.*;
interface Dishes {
  Dish find(@Param("id") long id, String name);
  void add(Dish dish);
  void addAll(@Param("all") List<Dish> dishes);
  @Update("update dish set name = #{name}") void save(Dish dish);
}
""",
    XML: """\
<mapper namespace="s.Dishes">
  <resultMap id="whole" type="s.Dish">
    <result property="name" column="name"/>
    <association property="cook">
      <result property="name" column="cook"/>
    </association>
  </resultMap>
  <select id="find" resultType="dish">select * where id = #{id} and name = #{name}</select>
  <sql id="named"><if test="name != null and name != ''">#{cook.name,jdbcType=VARCHAR}</if></sql>
  <insert id="add" keyProperty="id"><include refid="named"/></insert>
  <insert id="addAll">
    <foreach collection="all" item="it"><![CDATA[ #{it.name} ]]></foreach>
  </insert>
  <!-- <select id="find">#{name}</select> -->
</mapper>
""",
}


@pytest.fixture
def kitchen(project):
    project.write(KITCHEN)
    return project


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        ("s.Dishes", [1]),
        ("s.Dishes.find", [8]),
        ("t.Dishes.find", []),
        ("s.Dish", [2, 8]),
        ("Dish.name", [3, 9, 9, 12]),
        ("Dish.id", [10]),
        ("Dish.cook", [4, 9]),
        ("Cook.getName", [9]),
        ("Cook.setName", [5]),
        ("s/Dishes.java:5:43", [8]),
    ],
)
def test_a_mapper_uses_what_it_names(kitchen, target, lines):
    uses = [use for use in kitchen.uses(target) if use.startswith(XML)]
    assert uses == [f"{XML}:{line}" for line in lines]


def test_sql_in_an_annotation(kitchen):
    assert "s/Dishes.java:8" in kitchen.uses("Dish.name")


@pytest.mark.parametrize(
    ("target", "name", "changes"),
    [
        ("s.Dishes.find", "lookUp", {'\n  <select id="find"': '\n  <select id="lookUp"'}),
        ("s.Dish", "Meal", {'"s.Dish"': '"s.Meal"', '"dish"': '"Meal"'}),
        ("Dish.cook", "chef", {'property="cook"': 'property="chef"', "{cook.": "{chef."}),
        ("Cook.getName", "getTitle", {"cook.name": "cook.title"}),
        ("s/Dishes.java:5:31", "key", {}),
    ],
)
def test_a_rename_changes_the_mapper(kitchen, target, name, changes):
    kitchen.answer("edit", edits=[{"target": target, "rename": name}])
    expected = KITCHEN[XML]
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert (kitchen.root / XML).read_text() == expected


def test_a_mapper_is_known_where_no_code_names_mybatis(project):
    project.write(
        {
            "A.java": "interface A { void go(); }\n",
            "mappers/a.xml": '<mapper namespace="A"><delete id="go"/></mapper>\n',
        }
    )
    assert defined(project, "mappers/a.xml:1:35") == ["A.java:1"]


def test_a_lone_parameter(project):
    project.write(
        {
            "A.java": "interface A {\n  void one(long key);\n  void all(long[] keys);\n}\n",
            "B.java": "class B { long key; }\n",
            "AMapper.xml": """\
<mapper namespace="A"><delete id="one">#{key}</delete>
<delete id="all"><foreach collection="keys" item="key">#{key}</foreach></delete></mapper>
""",
        }
    )
    assert "AMapper.xml:1" not in possible(project, "B.key")
    assert project.uses("A.java:3:20") == ["AMapper.xml:2"]
