import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "gensim_geo"


def imports(path):
    """The package's own modules that a file imports, anywhere in it."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                options = (base / f"{alias.name}.py", base / alias.name / "__init__.py", base.with_suffix(".py"))
                used = next((option for option in options if option.is_file()), base / "__init__.py")
                if used != PACKAGE / "__init__.py":
                    yield used


def test_imports_follow_the_table_in_the_manual_and_never_go_round():
    table = (ROOT / "docs/architecture.rst").read_text("utf-8").partition("list-table")[2].partition("\n\nThe")[0]
    rows = re.findall(r"\* - (.*)", table)
    layer = {name: at for at, row in enumerate(rows) for name in re.findall(r"``([\w/]+?)/?``", row)}
    graph = {path: set(imports(path)) for path in PACKAGE.glob("*/**/*.py")}
    graph |= {path: set(imports(path)) for path in PACKAGE.glob("[!_]*.py")}

    def layer_of(path):
        """A nested folder may have a row of its own."""
        module = path.relative_to(PACKAGE).with_suffix("")
        return next(layer[name.as_posix()] for name in (module, *module.parents) if name.as_posix() in layer)

    assert sum(map(len, graph.values())) > len(graph)
    assert [(path, used) for path in graph for used in graph[path] if layer_of(used) > layer_of(path)] == []
    TopologicalSorter(graph).prepare()


def test_no_folder_holds_more_modules_than_a_reader_can_take_in():
    sizes = {path.parent: len(list(path.parent.glob("[!_]*.py"))) for path in PACKAGE.glob("**/__init__.py")}
    assert len(list(PACKAGE.glob("*.py"))) <= 8
    assert {folder: size for folder, size in sizes.items() if size > 12} == {}
