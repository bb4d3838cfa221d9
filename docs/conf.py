from gensim_geo import __version__ as release  # noqa: F401

project = "gensim_geo"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.doctest"]
exclude_patterns = ["_build"]
autodoc_member_order = "bysource"
autodoc_typehints = "none"
html_theme_options = {"page_width": "1100px"}
html_show_copyright = False
doctest_global_setup = """
import os, tempfile, matplotlib
matplotlib.use("agg")
_home, _folder = os.getcwd(), tempfile.TemporaryDirectory()
os.chdir(_folder.name)
"""
doctest_global_cleanup = "os.chdir(_home); _folder.cleanup()"
