"""A message that advises a flag is read by someone who has just run a command, and will add the flag to it."""

import ast
import re
from pathlib import Path

import pytest
from corpora import topical_sentences, write_table
from test_cli import call

import gensim_geo
from gensim_geo.cli import commands

PACKAGE = Path(gensim_geo.__file__).parent
FLAGS = {
    name: {flag for option in command.params for flag in option.opts} for name, command in commands.commands.items()
}
READING = [name for name, flags in FLAGS.items() if "--text" in flags]
TESTING = [name for name in READING if "--fdr" in FLAGS[name]]
# The commands that can show a message from each part of the package, where that is not all that read a corpus.
SHOWN_BY = {
    "significance/usage/score_test.py": [name for name in TESTING if "--method" in FLAGS[name]],
    "significance/": TESTING,
    "errors.py": list(FLAGS),
    "cli/__init__.py": list(FLAGS),
    "cli/run_folder.py": ["compare", "demo", "distances", "timeline"],
}


def advised(message, command):
    """Each flag with the command that it is for: the one that the message has last named, if any."""
    for named, flag in re.findall(
        rf"gensim-geo ({'|'.join(FLAGS)})\b|(?<![\w!<-])(?<!xmllint )(--[a-z][a-z-]*[a-z])\b(?!=)", message
    ):
        command = named or command
        if flag:
            yield flag, command


def messages(path):
    tree = ast.parse(path.read_text("utf-8"))
    inner = {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    inner |= {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}  # docstrings
    texts = (
        node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr | ast.Constant) and id(node) not in inner
    )
    return map(ast.unparse, texts)


def test_every_flag_in_a_message_exists_on_the_commands_that_can_show_it():
    checked, missing = 0, set()
    for path in PACKAGE.rglob("*.py"):
        place = path.relative_to(PACKAGE).as_posix()
        shown_by = next((names for start, names in SHOWN_BY.items() if place.startswith(start)), None)
        if shown_by is None and place.startswith(("corpus/", "reading/", "annotation/", "support/")):
            shown_by = READING
        for message in messages(path):
            for flag, command in {pair for name in shown_by or [None] for pair in advised(message, name)}:
                checked += 1
                if flag != "--help" and flag not in (FLAGS[command] if command else set.union(*FLAGS.values())):
                    missing.add((place, flag, command))
    assert checked > 100
    assert missing == set()


@pytest.mark.parametrize("command", READING)
def test_the_advice_for_a_missing_column_fits_the_command(command, tmp_path):
    table = write_table(topical_sentences({"A": 1, "B": 1}), tmp_path / "texts.csv")
    out = ["--out", tmp_path / "out"] if "--out" in FLAGS[command] else []
    columns = [option.opts[0] for option in commands.commands[command].params if option.metavar == "COL"]
    for flag in sorted(set(columns) - {"--on", "--latitude", "--longitude"}):  # those need another file
        said = call(command, table, flag, "absent", *out, "--quiet")
        assert "absent" in said
        assert [flag for flag, name in advised(said, command) if flag not in FLAGS[name]] == [], said
