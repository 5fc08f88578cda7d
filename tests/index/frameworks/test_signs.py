"""A framework's rules run only where the code uses it."""

MODEL = """\
class Book(models.Model):
    title = models.CharField()
Book.objects.filter(title__startswith="A")
"""


def test_a_sign_counts_once_it_leaves_a_comment(project):
    project.write({"shop/models.py": f"# from django.db import models\n{MODEL}"})
    assert project.uses("Book.title") == []
    project.write({"shop/models.py": f"from django.db import models\n{MODEL}"})
    assert project.uses("Book.title") == ["shop/models.py:4"]
