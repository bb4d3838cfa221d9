import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def imports(path):
    """The package's own modules that a file imports, anywhere in it."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            options = (base.with_suffix(".py"), *(base / f"{alias.name}.py" for alias in node.names))
            yield from (option for option in options if option.is_file())


def test_imports_follow_the_table_in_the_manual_and_never_go_round():
    table = (ROOT / "docs/architecture.rst").read_text("utf-8").partition("list-table")[2].partition("\n\nThe")[0]
    rows = re.findall(r"\* - (.*)", table)
    layer = {name: at for at, row in enumerate(rows) for name in re.findall(r"``(\w+)/?``", row)}
    graph = {path: set(imports(path)) for path in ROOT.glob("gensim_geo/**/*.py")}

    def layer_of(path):
        return layer[path.relative_to(ROOT).parts[1].removesuffix(".py").replace("__main__", "cli")]

    assert sum(map(len, graph.values())) > len(graph)
    assert [(path, used) for path in graph for used in graph[path] if layer_of(used) > layer_of(path)] == []
    TopologicalSorter(graph).prepare()
