import pytest

from tests.support.routes import possible

EDITOR = {
    "Editor.xaml": """\
<Window x:Class="App.Editor" xmlns:m="clr-namespace:App.Models">
  <Window.DataContext><m:Shelf /></Window.DataContext>
  <Button Click="OnSave" Content="OnSave" /> <!-- <Button Click="OnSave" /> -->
  <Label Content="{Binding Title}" />
  <Label Content="{Binding Path=Top.Title, Mode=OneWay}" />
  <DataTemplate DataType="{x:Type m:Book}"><Label Content="{Binding Title}" /></DataTemplate>
  <DataTemplate><Label Content="{Binding Title}" /></DataTemplate>
  <Label Content="{Binding Title, ElementName=other}" />
</Window>
""",
    "Editor.xaml.cs": """\
namespace App;
public partial class Editor : Window
{
    void OnSave(object sender, RoutedEventArgs e) { }
}
public class Other { void OnSave(object sender, RoutedEventArgs e) { } }
""",
    "Models.cs": """\
namespace App.Models;
public class Book { public string Title { get; set; } }
public class Shelf { public string Title { get; set; } public Book Top { get; set; } }
""",
}


@pytest.fixture
def editor(project):
    return project.write(EDITOR)


def test_an_event_names_a_method_of_the_files_class(editor):
    assert editor.uses("Editor.OnSave") == ["Editor.xaml:3"]
    assert editor.uses("Other.OnSave") == []
    assert editor.uses("Editor") == ["Editor.xaml:1"]


def test_a_binding_is_certain_where_its_type_is_declared(editor):
    assert editor.uses("Shelf.Title") == ["Editor.xaml:4"]
    assert editor.uses("Book.Title") == ["Editor.xaml:5", "Editor.xaml:6"]
    assert possible(editor, "Book.Title") == ["Editor.xaml:7", "Editor.xaml:8"]


def test_renaming_a_class_changes_its_elements(editor):
    editor.answer("edit", edits=[{"target": "Shelf", "rename": "Rack"}])
    assert "<m:Rack />" in (editor.root / "Editor.xaml").read_text()
