"""Which definition a reference means, going by receivers, inheritance and imports."""

import os
from collections.abc import Iterable
from functools import lru_cache

from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK, heir_term
from pruner.memo import Memo
from pruner.outline.model import Symbol
from pruner.source.words import find_words, name_terms

Address = tuple[int, int]  # a file, and a symbol in it

_MAX_GUESSES = 4
_MAX_ANCESTORS = 12
_MAX_HEIR_FILES = 6
# On an unknown receiver, these are far likelier a list's, a map's or a string's than the project's own.
_BUILT_IN_METHODS = frozenset(
    find_words(
        "add append clear clone close copy count extend filter find format get has index insert items iter join keys "
        "len map open pop push put read remove replace set size sort split strip toString update values write"
    )
)


@lru_cache(4096)
def module_words(label: str) -> tuple[str, str]:
    """A file's name as an import would give it, and its folder's."""
    folders = os.path.splitext(label)[0].split("/")
    if folders[-1] in ("__init__", "index", "mod", "lib") and len(folders) > 1:
        folders.pop()
    return folders[-1].replace("-", "_"), folders[-2].replace("-", "_") if len(folders) > 1 else ""


class Resolver:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._named, self._imports = Memo(self._names_in), Memo(self._imports_in)
        self._resolved: dict[tuple[int, str, str], list[Address]] = {}
        self._lineages: dict[tuple[int, str], list[tuple[int, str]]] = {}

    def symbol(self, address: Address) -> Symbol:
        return self._corpus.sketch(address[0]).outline.symbols[address[1]]

    def used_by(self, address: Address) -> dict[Address, float]:
        """What the symbol refers to. A reference that could mean several definitions is shared among them."""
        symbol, used = self.symbol(address), dict[Address, float]()
        for reference in (*symbol.references, *symbol.bases):
            for target in (targets := self.resolve(address, reference)):
                if target != address:
                    used[target] = max(used.get(target, 0.0), 1 / len(targets))
        return used

    def resolve(self, address: Address, reference: str) -> list[Address]:
        key = (address[0], self._owner_around(address), reference)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(*key)
        return self._resolved[key]

    def _resolve(self, file: int, owner: str, reference: str) -> list[Address]:
        receiver, _, name = reference.rpartition(".")
        if name not in self._named[file] and not self._corpus.definers(name):
            return []
        if owner and receiver in ("self", "super", ""):
            inherited = self._member(self.lineage(file, owner)[receiver == "super" :], name)
            # Python, JavaScript and Go never reach a member without a receiver.
            if inherited and (receiver or not self._visible(file, name)):
                return inherited
            if receiver:
                return self._overrides(file, owner, name) if receiver == "self" else []
        if not receiver:
            return self._visible(file, name)
        for home, _ in self._visible(file, receiver):
            if found := self._member(self.lineage(home, receiver), name):
                return found
        if found := self._in_module(receiver, name, file):
            return found
        is_foreign = receiver in self._imports[file] and not self._corpus.definers(receiver)
        return [] if is_foreign else self._guess_method(file, receiver, name)

    def lineage(self, file: int, owner: str) -> list[tuple[int, str]]:
        """A type and then its ancestors, each as its file and name."""
        if (file, owner) not in self._lineages:
            line = [(file, owner)]
            for home, name in line:
                for number in self._named[home].get(name, ()):
                    for base in self.symbol((home, number)).bases:
                        base_name = base.rpartition(".")[2]
                        homes = [f for f, _ in self._visible(home, base_name, elsewhere=base_name == name)]
                        if homes and (homes[0], base_name) not in line and len(line) < _MAX_ANCESTORS:
                            line.append((homes[0], base_name))
            self._lineages[file, owner] = line
        return self._lineages[file, owner]

    def relatives(self, address: Address) -> list[Address]:
        """The method that this one overrides, and those that override it."""
        symbol, file = self.symbol(address), address[0]
        if not symbol.owner:
            return []
        overridden = self._member(self.lineage(file, symbol.owner)[1:], symbol.name)
        return overridden + self._overrides(file, symbol.owner, symbol.name)

    def _overrides(self, file: int, owner: str, name: str) -> list[Address]:
        heirs = sorted(self._corpus.postings(heir_term(owner)).keys() & self._corpus.definers(name))
        return [
            address
            for address in self.definitions(heirs if len(heirs) <= _MAX_HEIR_FILES else [], name)
            if (file, owner) in self.lineage(address[0], self.symbol(address).owner)[1:]
        ]

    def _member(self, lineage: Iterable[tuple[int, str]], name: str) -> list[Address]:
        for file, owner in lineage:
            member = f"{owner}.{name}"
            # Go, Rust, C++ and C# spread a type's methods over files.
            homes = [file] if member in self._named[file] else []
            if not homes and not self._corpus.files[file].label.endswith(".py"):
                homes = self._nearest(file, self._corpus.definers(member), owner)
            if found := self.definitions(homes, member):
                return found
        return []

    def _visible(self, file: int, name: str, elsewhere: bool = False) -> list[Address]:
        """What a bare name means in a file."""
        own = [] if elsewhere else self._free(self.definitions([file], name))
        others = [] if own else [home for home in self._corpus.definers(name) if home != file]
        return own or self._free(self.definitions(self._nearest(file, others, name, strict=True), name))

    def _in_module(self, module: str, name: str, file: int) -> list[Address]:
        files = self._corpus.files
        homes = [home for home in self._corpus.definers(name) if module in module_words(files[home].label)]
        return self._free(self.definitions(self._nearest(file, homes, module), name))

    def _guess_method(self, file: int, receiver: str, name: str) -> list[Address]:
        """The receiver's type is unknown: `query.add` is likeliest `Query.add`, or else a method that is rare."""
        typed = f"{receiver.title().replace('_', '')}.{name}"
        if found := self.definitions(self._nearest(file, self._corpus.definers(typed), name), typed):
            return found
        homes = self._corpus.definers(name)
        if len(homes) > _MAX_GUESSES:
            homes = [home for home in homes if home == file or self._closeness(file, home, "") >= 2]
        methods = [a for a in self.definitions(homes[:_MAX_GUESSES], name) if self.symbol(a).owner]
        hints = set(name_terms(receiver))
        hinted = [a for a in methods if hints.intersection(name_terms(self.symbol(a).owner))]
        methods = hinted if hinted or name in _BUILT_IN_METHODS else methods
        return methods if len(methods) <= _MAX_GUESSES else []

    def _nearest(self, file: int, homes: list[int], name: str, strict: bool = False) -> list[int]:
        closeness = [self._closeness(file, home, name) for home in homes]
        best = max(closeness, default=0)
        if strict and not best and (len(homes) > 1 or (name.islower() and name.isalpha())):
            return []  # likely a built-in, or a library's
        nearest = [home for home, value in zip(homes, closeness, strict=True) if value == best]
        return nearest if len(nearest) <= _MAX_GUESSES else []

    def _closeness(self, file: int, home: int, name: str) -> float:
        """How strongly a file's imports and folder suggest that it takes a name from `home`."""
        ours, theirs = self._corpus.files[file].label, self._corpus.files[home].label
        module, folder = module_words(theirs)
        best = float(ours.rpartition("/")[0] == theirs.rpartition("/")[0])
        for words in self._imports[file].get(module, []) + self._imports[file].get(folder, []):
            best = max(best, 2 * (module in words) + 0.5 * (folder in words) + 2 * (name in words))
        return best

    def imports(self, file: int, home: int) -> bool:
        return self._closeness(file, home, "") >= 2

    def imported_words(self, file: int) -> Iterable[str]:
        return self._imports[file]

    def definitions(self, files: Iterable[int], name: str) -> list[Address]:
        return [(file, number) for file in files for number in self._named[file].get(name, ())]

    def _free(self, addresses: list[Address]) -> list[Address]:
        return [a for a in addresses if not self.symbol(a).owner or self.symbol(a).kind not in ("method", "field")]

    def _owner_around(self, address: Address) -> str:
        symbol = self.symbol(address)
        while not symbol.owner and symbol.parent >= 0:
            symbol = self.symbol((address[0], symbol.parent))
        return symbol.owner

    def _names_in(self, file: int) -> dict[str, list[int]]:
        """A file's symbols by `name` and by `Owner.name`."""
        named: dict[str, list[int]] = {}
        for number, symbol in enumerate(self._corpus.sketch(file).outline.symbols):
            if symbol.kind != CHUNK:
                named.setdefault(symbol.name, []).append(number)
                if symbol.owner:
                    named.setdefault(f"{symbol.owner}.{symbol.name}", []).append(number)
        return named

    def _imports_in(self, file: int) -> dict[str, list[frozenset[str]]]:
        """For each word, the words of every import that has it."""
        imports: dict[str, list[frozenset[str]]] = {}
        for each in self._corpus.sketch(file).outline.imports:
            for word in (words := frozenset(find_words(each.text.replace("-", "_")))):
                imports.setdefault(word, []).append(words)
        return imports
