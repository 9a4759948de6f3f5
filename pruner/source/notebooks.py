"""A Jupyter notebook as a script of its cells, which is the only form in which one is shown or searched."""

import re

import msgspec
from msgspec import Struct

from pruner.source.text import UnreadableError

_INLINE_DATA = re.compile(r"(?<=;base64,)[\w+/=]{100,}")


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""
    input: str | list[str] = ""  # where format 3 keeps code
    outputs: list[object] = []


class _Sheet(Struct):
    cells: list[_Cell]


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Sheet] | None = None


def script_of(text: str, path: str) -> str:
    import json  # unlike msgspec, it takes the NaN that Jupyter writes in outputs

    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise UnreadableError(path, f"not a valid notebook ({error})") from error
    if notebook.cells is None and notebook.worksheets is None:
        raise UnreadableError(path, "not a valid notebook (it has no list of cells)")
    cells = notebook.cells or [cell for sheet in notebook.worksheets or () for cell in sheet.cells]
    script = "\n".join(_script(cell, number) for number, cell in enumerate(cells, 1))
    return script.encode(errors="replace").decode()  # JSON can spell half a character


def _script(cell: _Cell, number: int) -> str:
    source = re.sub(r"\r\n?", "\n", "".join(cell.source or cell.input)).rstrip("\n")
    if cell.cell_type == "code":
        return f"# %% cell {number}{', output not shown' * bool(cell.outputs)}\n{source}\n"
    prose = "".join(f"# {line}\n" if line else "#\n" for line in _INLINE_DATA.sub("...", source).split("\n"))
    return f"# %% cell {number} [{'raw' if cell.cell_type == 'raw' else 'markdown'}]\n{prose}"
