HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--<script>$data"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def rows(within):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    return within.locator("tbody tr").evaluate_all(cells)


def to_int(text):
    return int(text.replace(",", ""))


def assert_inert(page):
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.title().endswith("· ctxprune")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
