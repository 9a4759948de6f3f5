"""A source file large enough to be trimmed, in which each function has words of its own."""

NAMES = [
    f"{verb}_{noun}"
    for noun in ("invoice", "parcel", "voucher", "ledger", "tariff", "manifest")
    for verb in ("load", "verify", "merge", "export", "archive")
]


def function(name):
    steps = "".join(f"    total = total * {step} + record.get('{name}_field_{step}', 0)\n" for step in range(2, 14))
    return f"def {name}(record, total=0):\n{steps}    return ('{name}', total)\n"


SOURCE = "import os\n\n\n" + "\n\n".join(map(function, NAMES))
LINES = SOURCE.split("\n")
HIDDEN = "    return ('merge_parcel', total)"
HIDDEN_LINE = LINES.index(HIDDEN) + 1
TASK = "verify_tariff gives the wrong total. Please fix it."
WANTED = function("verify_tariff")
RULE = "Sag mir Bescheid, bevor du etwas in vendor/ änderst."


def without_numbers(text):
    return "\n".join(line.split("\t", 1)[-1] for line in text.split("\n"))


def numbered_lines(text):
    pairs = (line.split("\t", 1) for line in text.split("\n") if "\t" in line)
    return {int(number): line for number, line in pairs if number.strip().isdigit()}
