"""RSpec, as the real program."""

import pytest

from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace
from tests.verify.declared import clusters, listed

SPEC = "spec/my cart_spec.rb"
SHOP = {
    ".rspec": "--require spec_helper\n--format documentation\n--order random\n",
    "lib/cart.rb": """\
        module Shop
          class Cart
            def total(count)
              100 / count
            end

            def label
              "cart"
            end
          end
        end
        """,
    "lib/till.rb": "def sell\n  Shop::Cart.new.total(1)\n  Shop::Cart.new.label\nend\n",
    "spec/spec_helper.rb": 'require "cart"\nrequire "support/named"\n',
    "spec/support/named.rb": """\
        RSpec.shared_examples "a named thing" do
          it "has a label" do
            expect(Shop::Cart.new.label).to eq("cart")
          end
        end
        """,
    SPEC: """\
        RSpec.describe Shop::Cart do
          it_behaves_like "a named thing"
          describe "#total", :slow do
            it "divides" do
              expect(Shop::Cart.new.total(2)).to eq(50)
            end
            it "divides by zero" do
              Shop::Cart.new.total(0)
            end
            it 'is "wrong" in café' do
              expect(1).to eq(2)
            end
          end
          context "twice" do
            2.times { it("runs") { expect(1).to eq(1) } }
            it { is_expected.not_to be_nil }
          end
          xit "later" do
          end
          it "is pending" do
            pending "soon"
            raise "not yet"
          end
        end
        """,
    "test/old_test.rb": "class OldTest\n  def test_old; end\nend\n",
}


@pytest.fixture
def shop(project):
    require("rspec")
    return project.write(SHOP).commit()


def test_a_whole_run(shop):
    answer = shop.answer("check")
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 5, 2, 2, "rspec")
    failures = failing(shop)
    assert failures == {
        f"{SPEC}::Shop::Cart::#total::divides by zero": (
            "ZeroDivisionError: divided by 0",
            "lib/cart.rb:4",
        ),
        f'{SPEC}::Shop::Cart::#total::is "wrong" in café': (
            "expected: 2 got: 1 (compared using ==)",
            f"{SPEC}:11",
        ),
    }
    assert set(failures) < listed(shop)
    assert not [test for test in listed(shop) if "old" in test]


def test_chosen_examples(shop):
    assert chosen(shop, targets="total") == ("symbol", {"divides", "divides by zero"})
    assert counts(shop.answer("check", tests="divides")) == ("passed", 1, 0, 0)
    assert counts(shop.answer("check", tests="twice")) == ("passed", 3, 0, 0)
    assert counts(shop.answer("check", tests=f"{SPEC}::Shop::Cart::twice::[3]")) == (
        "passed",
        1,
        0,
        0,
    )
    replace(shop, "lib/cart.rb", '"cart"', '"bag"')
    answer = shop.answer("check", affected=True, retries=1)
    assert counts(answer) == ("failed", 0, 1, 0)
    assert clusters(answer)[0][:2] == (
        f"{SPEC}::Shop::Cart::behaves like a named thing::has a label",
        "spec/support/named.rb:3",
    )


def test_a_title_that_is_another_at_run_time_runs_its_file(shop):
    spec = 'Bag = Shop::Cart\nRSpec.describe Bag do\n  it "runs" do\n    1\n  end\nend\n'
    shop.write({"spec/bag_spec.rb": spec}).commit()
    replace(shop, "spec/bag_spec.rb", "1", "2")
    assert counts(shop.answer("check", affected=True)) == ("passed", 1, 0, 0)


@pytest.mark.parametrize(
    ("path", "text", "test", "said"),
    [
        (SPEC, 'require "nope"\n', SPEC, "LoadError: cannot load such file -- nope"),
        (SPEC, "def (\n", SPEC, "SyntaxError"),
        ("lib/cart.rb", "Nope\n", ".rspec", "NameError: uninitialized constant Nope"),
        (SPEC, 'RSpec.configure { |c| c.before(:suite) { raise "no db" } }', ".rspec", "no db"),
    ],
)
def test_errors_outside_examples(shop, path, text, test, said):
    answer = shop.write({path: text}).answer("check")
    ((name, place, message),) = clusters(answer)
    assert (answer.status, name, place) == ("could not load", test, f"{path}:1")
    assert said in message


def test_bundler(shop):
    require("bundle")
    shop.write({"Gemfile": 'gem "rspec"\n'})
    replace(shop, "spec/spec_helper.rb", "require", "Bundler\nrequire")
    assert counts(shop.answer("check", tests="divides")) == ("passed", 1, 0, 0)
    text = shop.write({"Gemfile": 'gem "rspec"\ngem "nope"\n'}).ask("check")
    assert text.startswith("could not load") and "nope" in text


def test_a_change_to_a_shared_context_runs_its_users(shop):
    context = 'RSpec.shared_context "ready" do\n  before do\n    @a = 1\n  end\nend\n'
    spec = (
        'RSpec.describe "a" do\n  include_context "ready"\n  it("b") { expect(@a).to eq(1) }\nend\n'
    )
    shop.write({"spec/support/named.rb": context, SPEC: spec}).commit()
    replace(shop, "spec/support/named.rb", "@a = 1", "@a = 2")
    assert counts(shop.answer("check", affected=True)) == ("failed", 0, 1, 0)
