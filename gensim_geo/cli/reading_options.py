"""The options that say how a corpus is read. Most go straight to ``read_corpus``."""

from collections.abc import Callable
from typing import Any

import click

from ..errors import InputError
from .options import group, option, read_list


def _reading(given: dict[str, Any]) -> Callable[[str], Any]:
    from .pipeline import Reading

    blocs: dict[str, list[str]] = {}
    for bloc in given.pop("merge", ()):
        name, _, members = bloc.partition("=")
        if not name or not members:
            raise InputError(f"cannot read --merge {bloc}. Write it like --merge Pacific=CA,OR,WA.")
        blocs.setdefault(name, []).extend(members.split(","))
    phrases, lemmas = given.pop("phrases", None), given.pop("lemmas", None)
    if "separator" in given:
        given["separator"] = {"tab": "\t", "\\t": "\t"}.get(given["separator"], given["separator"])
    return lambda source: Reading(
        source, given, blocs, lemmas, phrases == "auto" or (read_list(phrases) if phrases else False)
    )


reading = group(
    "reading",
    option(
        "--text COL", "The column of text, or the XML element. Of a,b each row takes the first it has.  [default: text]"
    ),
    option("--region COL", "The column of regions.  [default: region]"),
    option("--author COL", "The column of authors; user.id reaches into nested JSON.  [default: author]"),
    option("--doc COL", "The column of documents.  [default: doc]"),
    option("--time COL", "The column of years, dates or Unix times.  [default: year or time]"),
    option("--time-format PATTERN", "For other dates, such as %d/%m/%Y."),
    option("--count COL", "The column that says how often a row occurred."),
    option("--keep COL", "Keep a further column with the saved corpus. Repeatable.", "facets", multiple=True),
    option(
        "--format NAME",
        "csv, tsv, jsonl, json, parquet, excel, documents, lines, ngrams, geosglm, conllu, glowbe (also COCA and NOW), "
        "wlp, vertical or xml.",
    ),
    option("--encoding NAME", "Such as cp1252 or utf-16.  [default: utf-8]"),
    option("--separator CHAR", "Between cells, if the header does not show it."),
    option("--quoting KIND", "csv if quotation marks enclose cells, none if they are just text."),
    option("--columns A,B", "Names for the columns of a table with no header, or the fields of a vertical file."),
    option("--sheet NAME", "The sheet of a workbook."),
    option("--records FIELD", "The JSON field whose list holds the rows."),
    option("--name-pattern PATTERN", "Take columns from file names, as in '{region}_{year}_*.txt'."),
    option("--markup NAME", "Take out html, reddit, twarc or transcript conventions; none reads text as it is."),
    option("--tokenizer spaces", "Split at spaces alone.", type=click.Choice(["spaces"])),
    option("--language CODE", "Use spaCy's tokeniser; zh, ja and th need this."),
    option("--tagged CHAR", "The text has tags after this character, as in lift_NN."),
    option("--metadata FILE", "A table of labels to join to the texts."),
    option("--on COL", "The column that joins it, or the texts' and then the table's: doc=ID."),
    option("--polygons FILE", "GeoJSON or a shapefile: regions for latitudes and longitudes, and shapes for maps."),
    option("--polygon-name FIELD", "The polygons' field that names the region."),
    option("--latitude COL", "[default: latitude or lat]"),
    option("--longitude COL", "[default: longitude, lon, lng or long]"),
    option("--where RULE", "Keep rows such as lang=en or 'year>=1900'. Repeatable.", multiple=True),
    option("--sample SHARE", "Keep a random share of the rows, such as 0.1.", type=float),
    option("--merge BLOC=A,B", "Merge regions into a bloc. Repeatable.", multiple=True),
    option("--lemmas MODEL", "Use lemmas from a spaCy pipeline, or 'given' for those in the files."),
    option("--phrases LIST", "Join phrases: a file, a list between commas, or 'auto'."),
    build=_reading,
)
