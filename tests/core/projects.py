"""Small projects, written for the tests."""

import random

SHOP = {
    "shop/__init__.py": "from shop.orders import Order, checkout\n",
    "shop/storage.py": '''\
class Table:
    """Rows on disk."""

    def save(self, row, *, replace=False):
        if replace:
            self.rows.remove(row)
        self.rows.append(row)
        return len(self.rows)


class Picture:
    def save(self, filename):
        with open(filename, "wb") as file:
            file.write(self.pixels)
''',
    "shop/orders.py": '''\
from shop.money import round_cents
from shop.storage import Table


class Order(Table):
    """A customer's basket."""

    def total(self, discount=0):
        amount = sum(line.price * line.quantity for line in self.lines)
        if discount:
            amount -= amount * discount / 100
        return round_cents(amount)

    def submit(self):
        self.state = "submitted"
        self.save(self.lines)


def checkout(order, card):
    if not order.lines:
        raise ValueError(f"basket {order.id} has nothing in it")
    card.charge(order.total())
    order.submit()
''',
    "shop/money.py": '''\
def round_cents(amount, mode="half-up"):
    """Round to a whole cent."""
    scaled = amount * 100
    return int(scaled + 0.5) / 100


def _currency_sign(code):
    signs = {"EUR": "€", "USD": "$"}
    return signs.get(code, code)
''',
    "shop/accounts.py": """\
from shop.money import round_cents


def login(name, phrase):
    user = lookup(name)
    if user is None or not user.accepts(phrase):
        return None
    return user.start_session()


def lookup(name):
    # 按名字查找用户，忽略大小写
    wanted = name.casefold()
    return USERS.get(wanted)


def balance(user):
    # 残高を計算して丸める
    credit = sum(user.credits)
    return round_cents(credit)
""",
    "tests/test_orders.py": """\
from shop import Order


def test_total_of_an_empty_basket():
    order = Order()
    assert order.total() == 0
""",
    "docs/returns.md": "# Returns\n\nParcels may be sent back within thirty days.\n",
}

_WORDS = [
    "alpha",
    "buffer",
    "cursor",
    "delta",
    "event",
    "frame",
    "größe",
    "handle",
    "索引",
    "journal",
    "kernel",
    "ledger",
]


def generated(seed, files=12):
    """Python, Go and prose of many shapes and sizes."""
    chance = random.Random(seed)

    def name():
        return "_".join(chance.sample(_WORDS, 2)) + str(chance.randrange(99))

    def statements(indent, assign):
        lines = [f"{indent}{name()} {assign} {name()}({chance.randrange(999)})" for _ in range(chance.randint(1, 40))]
        return "\n".join(line + "\n" * (chance.random() < 0.1) for line in lines)

    def python():
        methods = (
            f'    def {name()}(self, {name()}):\n        """{name()}."""\n{statements(" " * 8, "=")}\n'
            for _ in range(4)
        )
        return f"import os\n\n\nclass C{name()}:\n" + "\n".join(methods)

    def go():
        return "package p\n\n" + "\n".join(f"func F{name()}() {{\n{statements(chr(9), ':=')}\n}}\n" for _ in range(4))

    def prose():
        return "".join(f"{' '.join(chance.choices(_WORDS, k=chance.randint(0, 12)))}\n" for _ in range(80))

    kinds = [("py", python), ("go", go), ("txt", prose)]
    return {f"part{n % 4}/file{n}.{kinds[n % 3][0]}": kinds[n % 3][1]() for n in range(files)}
