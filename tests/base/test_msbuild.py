from lodemap_base import msbuild


def included(text):
    return [(item.kind, item.include) for item in msbuild.items(text)]


def test_items_are_split_and_unescaped_and_comments_hide_them():
    text = r"""
    <?xml version="1.0" encoding="utf-16"?>
    <Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003"><ItemGroup>
      <!-- <ProjectReference Include="Old.csproj" /> -->
      <ProjectReference Condition="'$(V)' > '1'" Include="..\R&amp;D\A.csproj;B.csproj" />
    </ItemGroup></Project>"""
    assert included(text) == [
        ("ProjectReference", "../R&D/A.csproj"),
        ("ProjectReference", "B.csproj"),
    ]


def test_a_file_that_is_being_typed_keeps_the_items_before_its_fault():
    assert included('<Project><Using Include="A" /><Compile Include="b') == [("Using", "A")]
    assert included("") == []
