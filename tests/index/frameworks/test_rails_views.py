import pytest

from tests.support.renames import renamed
from tests.support.routes import defined, possible

SHOW, ROW = "app/views/books/show.html.erb", "app/views/books/_row.html.erb"
SHOP = {
    "app/models/book.rb": """\
class Book < ApplicationRecord
  belongs_to :writer, class_name: "Author"
  has_many :reviews
  scope :recent, -> { order(:id) }
  def label; end
  def self.featured; end
end
""",
    "app/models/author.rb": "class Author < ApplicationRecord\n  def label; end\nend\n",
    "app/models/review.rb": "class Review < ApplicationRecord\n  def label; end\nend\n",
    "app/helpers/price_helper.rb": "module PriceHelper\n  def price(n); end\nend\n",
    "app/controllers/books_controller.rb": """\
class BooksController < ActionController::Base
  layout "shop"
  helper_method :shopper
  def show
    @book = Book.find(params[:id])
  end
  def index
    @books = Book.recent.where(sold: false)
    @books.featured
    render :list
  end
  def shopper = Author.first
  def hidden; end
end
""",
    SHOW: """\
<%= @book.label %> <%= price(1) %>
<%= @book.writer&.label %>
<% @book.reviews.each do |review| -%>
  <%= "#{review.label}" %>
<% end %>
<%# @book.label %><%% @book.label %>
<%= shopper.label %><%= hidden %>
<%= mystery.label %>
<%= @book.reviews.first(2).label %>
""",
    "app/views/books/list.html.erb": '<%= render partial: "row", collection: @books, as: :item %>\n',
    ROW: '<%= item.label %>\n<%= render "shared/by", who: item.writer, price: 1 %>\n',
    "app/views/shared/_by.html.erb": "<% one = who %><%= one.label %> <%= price %>\n",
    "app/views/layouts/shop.html.erb": "<%= price 2 %><%= yield %>\n",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_a_view_has_its_controllers_variables_with_their_types(shop):
    assert set(shop.uses("Book.label")) == {f"{SHOW}:1", f"{ROW}:1"}
    assert set(shop.uses("Author.label")) == {
        f"{SHOW}:2",
        f"{SHOW}:7",
        "app/views/shared/_by.html.erb:1",
    }
    assert shop.uses("Review.label") == [f"{SHOW}:4"]
    assert {f"{SHOW}:8", f"{SHOW}:9"} <= set(possible(shop, "Review.label"))
    assert f"{SHOW}:1" not in possible(shop, "Review.label")


def test_a_relation_has_its_models_class_methods(shop):
    assert shop.uses("featured") == ["app/controllers/books_controller.rb:9"]


def test_helpers_are_everywhere_unless_a_local_hides_them(shop):
    assert set(shop.uses("price")) == {f"{SHOW}:1", "app/views/layouts/shop.html.erb:1"}
    assert set(shop.uses("shopper")) == {f"{SHOW}:7", "app/controllers/books_controller.rb:3"}
    assert shop.uses("hidden") == []


def test_a_template_is_used_where_it_is_rendered(shop):
    controller = "app/controllers/books_controller.rb"
    assert shop.uses(SHOW) == [f"{controller}:4"]
    assert shop.uses("app/views/layouts/shop.html.erb") == [f"{controller}:2"]
    assert shop.uses(ROW) == ["app/views/books/list.html.erb:1"]
    assert defined(shop, f"{ROW}:2:14") == ["app/views/shared/_by.html.erb:1"]


def test_renames_reach_views(shop):
    shop.answer("edit", edits=[{"target": "Book.label", "rename": "title"}])
    shop.answer(
        "edit", edits=[{"target": "app/controllers/books_controller.rb:5:6", "rename": "it"}]
    )
    text = (shop.root / SHOW).read_text()
    assert text.startswith("<%= @it.title %> <%= price(1) %>\n<%= @it.writer&.label %>")
    assert "<%# @book.label %>" in text


def test_renaming_an_action_tells_of_its_view(shop):
    assert SHOW in shop.ask("edit", edits=[{"target": "show", "rename": "see"}], preview=True)


def test_a_changed_controller_shows_at_once(shop):
    assert f"{SHOW}:1" in shop.uses("Book.label")
    path = "app/controllers/books_controller.rb"
    shop.write({path: SHOP[path].replace("Book.find", "Author.find")})
    assert f"{SHOW}:1" in shop.uses("Author.label")


def test_a_broken_view_keeps_what_can_be_read(shop):
    shop.write({SHOW: "<%= @book.label %><% a = a.b %><%= a.label %><% end ) %><%= @book"})
    assert f"{SHOW}:1" in shop.uses("Book.label")


def test_a_rename_leaves_a_key_and_a_setter(shop):
    shop.write({SHOW: "<%= tag(price:) %><% @book.label = 1 %>"})
    assert f"{SHOW}:1" in possible(shop, "price")
    assert f"{SHOW}:1" not in shop.uses("price") + shop.uses("Book.label")


def test_renaming_a_model_follows_the_associations_that_lead_to_it(shop):
    book = "app/models/book.rb"
    assert f"{book}:3" in shop.uses("Review")
    answer = shop.ask("edit", edits=[{"target": "Review", "rename": "Opinion"}])
    assert f"{book}:3" in answer
    assert "Rails finds app/models/review.rb by the name Review" in answer
    assert renamed(shop, "Author", "Writer", book) == SHOP[book].replace('"Author"', '"Writer"')


def test_renaming_a_controller_tells_of_its_file_and_views(shop):
    answer = shop.ask("edit", edits=[{"target": "BooksController", "rename": "TomesController"}])
    assert "books_controller.rb, and templates in app/views/books" in answer
