"""The examples in docstrings. Those of the public names are slower, and run when the manual is built."""

import doctest
import importlib
import pkgutil

import gensim_geo as geo

PUBLIC = [getattr(module, name) for module in (geo, geo.plot, geo.evaluation) for name in module.__all__]


def test_the_examples_of_inner_functions_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public, runner = tuple(f"{item.__module__}.{item.__qualname__}." for item in PUBLIC), doctest.DocTestRunner()
    for found in pkgutil.walk_packages(geo.__path__, "gensim_geo."):
        if not found.name.endswith("__main__"):
            for example in doctest.DocTestFinder().find(importlib.import_module(found.name)):
                if not f"{example.name}.".startswith(public):
                    runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
