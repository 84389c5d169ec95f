"""Which code a piece of work runs, as digests that ignore comments, docstrings and layout."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import TypedDict

from vidlex.core.errors import VidlexError
from vidlex.core.files import SOURCES, file_digest, fingerprint

# Libraries that show progress, fetch, store or validate, and cannot change a number.
_NOT_COMPUTING = {
    "IPython",
    "huggingface_hub",
    "platformdirs",
    "pooch",
    "pydantic",
    "ruamel",
    "safetensors",
    "tqdm",
    "typer",
}
# What these libraries load for themselves, where no import of ours shows it.
_LOADED_BY = {
    "transformers": ("torch", "tokenizers", "timm", "torchvision", "PIL"),
    "spacy": ("thinc", "en_core_web_sm"),
}
# Libraries that are installed under another name than they are imported by. Any other such name is
# found by a search of all packages, which takes a second.
_INSTALLED_AS = {"PIL": "pillow", "spellchecker": "pyspellchecker"}


class Code(TypedDict):
    files: dict[str, str]  # a digest for each file, by its path under SOURCES
    packages: dict[str, str]  # the version of each library that computes


def code_of(modules: Iterable[str]) -> Code:
    """These modules, and all that they import, directly or not, even inside a function.

    A module that is imported by a computed name is not found, so name it in `modules`.
    """
    files: dict[str, str] = {}
    libraries: set[str] = set()
    waiting, seen, ours = list(modules), set(), _our_modules()
    while waiting:
        if (module := waiting.pop()) in seen:
            continue
        seen.add(module)
        top, parent = module.partition(".")[0], module.rpartition(".")[0]
        if top not in ours:
            libraries.add(top)
            continue
        if parent not in ("", "vidlex"):  # the top package only lists the commands
            waiting.append(parent)
        if path := ours.get(module):  # the name may also be that of a class or function
            package = module if path.stem == "__init__" else parent
            name = path.relative_to(SOURCES).as_posix()
            files[name], imported = analyse(path.read_bytes(), name, package)
            waiting += imported
            if package == module != "vidlex":
                for data in _data_files(path.parent):
                    files[data.relative_to(SOURCES).as_posix()] = file_digest(data)
    return {"files": dict(sorted(files.items())), "packages": _versions(libraries)}


@cache
def analyse(source: str | bytes, name: str, package: str = "") -> tuple[str, tuple[str, ...]]:
    """A digest of the source's syntax tree, and the names that it imports."""
    try:
        tree = ast.parse(source, name)
    except SyntaxError as error:
        raise VidlexError(f"{name}, line {error.lineno}: {error.msg}") from None
    imported: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            imported += [module, *(f"{module}.{alias.name}" for alias in node.names)]
        elif isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
    return fingerprint(ast.dump(tree)), tuple(imported)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _our_modules() -> dict[str, Path]:
    """The file of each module of vidlex and, in a project, of any other package in its src/."""
    modules = {}
    top = SOURCES if SOURCES.name == "src" else SOURCES / "vidlex"
    for parent, folders, names in top.walk(follow_symlinks=True):
        folders[:] = [name for name in folders if name.isidentifier() and name != "__pycache__"]
        package = parent.parts[len(SOURCES.parts) :]
        for name in names:
            if name.endswith(".py"):
                parts = package if name == "__init__.py" else (*package, name.removesuffix(".py"))
                modules[".".join(parts)] = parent / name
    return modules


def _data_files(package: Path) -> Iterator[Path]:
    """A package's templates, style sheets and tables."""
    for path in package.iterdir():
        if path.name.startswith((".", "__")) or path.name.endswith((".py", ".md", "~")):
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _data_files(path)


def _versions(libraries: set[str]) -> dict[str, str]:
    libraries = libraries - _NOT_COMPUTING - sys.stdlib_module_names
    libraries |= {other for name in libraries for other in _LOADED_BY.get(name, ())}
    versions = {"python": "{}.{}".format(*sys.version_info)}
    return versions | {name: _version(name) for name in sorted(libraries)}


@cache
def _version(library: str) -> str:
    """Without a build's suffix, such as +cu130, which only tells of the hardware."""
    try:
        return metadata.version(_INSTALLED_AS.get(library, library)).partition("+")[0]
    except metadata.PackageNotFoundError:  # it may be installed under another name
        names = metadata.packages_distributions().get(library, [])
        return " ".join(map(metadata.version, names)) or "not installed"
