import pytest

CART = """
class Cart:
    def total(self, rate=0):
        subtotal = sum(line.price for line in self.lines)
        if rate:
            subtotal += subtotal * rate
        return round(subtotal, 'cents')

    def clear(self):
        self.lines = []


def checkout(cart):
    return cart.total()
"""


@pytest.fixture
def shop(project):
    return project.write({"shop/cart.py": CART, "shop/tax.py": "RATE = 0.2\n"}).commit()
