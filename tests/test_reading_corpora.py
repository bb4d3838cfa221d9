"""The formats of the field's own corpora, on invented text."""

import pytest
from test_reading import write
from test_reading_tables import texts

from gensim_geo import InputError, concordance, lemmatize, read_corpus
from gensim_geo.annotation.tagging import Tagger

GAP = "@ " * 10
GLOWBE = f"##101 <h> Lift news <p> We do n't trust the old {GAP}biscuits , I 'm gon na say .\n@@102 <p> It 's late\n"
WLP = "101\t1\t@@101\t\tfo\n101\t2\t<p>\t\tnull\n101\t3\tLorries\tlorry\tnn2\n101\t4\tstopped\tstop\tvvd_vvn@\n"
VERTICAL = """<doc id="d1" region="GB" author="a&amp;1">
<s id="1">
Lorries\tNNS\tlorry
<name type="x">
stopped\tVVD\tstop
</name>
<g/>
.\tSENT\t.
</s>
</doc>
<doc id="d2" region="US">
<s>
Trucks\tNNS\ttruck
<\tSYM\t<
stopped\tVVD\tstop
</s>
</doc>
"""
BNC = """<bncDoc xml:id="K1"><teiHeader><title>No text</title><person xml:id="P1" dialect="north"/></teiHeader>
<stext><u who="P1"><s><w c5="NN2" hw="lorry" pos="SUBST">Lorries </w><vocal desc="laugh"/><w c5="VDB" hw="do">do</w>\
<w c5="XX0" hw="not">n't</w><c c5="PUN">.</c></s>
<s><w c5="ITJ" hw="no">No</w></s></u></stext></bncDoc>"""


def word(index, form, lemma="_", tag="X", other="_"):
    return f"{index}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t{other}\n"


def tags(corpus, kind="fine"):
    column = Tagger(corpus, "given", kind).tags_at(slice(None))
    return [column[token] for token in range(corpus.n_tokens)]


def lemmas(corpus):
    return [lemma for sentence in lemmatize(corpus, "given") for lemma in sentence.words]


def test_linear_text_loses_its_markup_and_ends_at_a_gap(tmp_path):
    write(tmp_path, "GB/w_gb_g.txt", GLOWBE)
    write(tmp_path, "US/spok.txt", "\n@@7 @!ANN-ONE : Hello @(LAUGHTER) qwq @ ! BOB : Hi # me @ home\n")
    corpus = read_corpus(tmp_path)
    assert texts(corpus)[:4] == ["Lift news", "We don't trust the old", "biscuits, I'm gonna say.", "It's late"]
    assert [s.doc for s in corpus][:5] == ["101", "101", "101", "102", "7"]
    assert [word for s in corpus.select("US") for word in s.words] == ["hello", "hi", "me", "home"]


@pytest.mark.parametrize("kept", [(0, 1, 2, 3, 4), (0, 2, 3, 4), (2, 3, 4)])
def test_each_layout_of_word_lemma_and_tag(tmp_path, kept):
    content = WLP + "101\t5\t@\t\tii\n" * 10 + "101\t6\tso\t\trr\n102\t7\t##102\t\t\n102\t8\tNo\tno\tuh\n"
    write(
        tmp_path,
        "GB/a.txt",
        "".join("\t".join(line.split("\t")[at] for at in kept) + "\n" for line in content.splitlines()),
    )
    write(tmp_path, "GB/blank.txt", "\n")
    corpus = read_corpus(tmp_path)
    assert [(s.words, s.doc) for s in corpus] == [(["lorries", "stopped"], "101"), (["so"], "101"), (["no"], "102")]
    assert (tags(corpus), lemmas(corpus)) == (["nn2", "vvd", "rr", "uh"], ["lorry", "stop", "so", "no"])


def test_vertical_files(tmp_path):
    corpus = read_corpus(write(tmp_path, "a.vert", VERTICAL))
    assert [(s.region, s.author, s.doc) for s in corpus] == [("GB", "a&1", "d1"), ("US", None, "d2")]
    assert (corpus.text(0), tags(corpus)) == ("Lorries stopped.", ["NNS", "VVD"] * 2)
    assert lemmas(corpus) == ["lorry", "stop", "truck", "stop"]


@pytest.mark.parametrize("columns", [None, "word,norm,lemma,tag"])
def test_vertical_fields_in_another_order_and_a_larger_text(tmp_path, columns):
    sentences = "<s>\nShips\tShips\tship\tN\n</s>\n<s>\nShip\tShip\tship\tN\n</s>\n"
    path = write(tmp_path, "a.vrt", f'<note/>\n<speech id="u1" party="A">\n<p id="p">\n{sentences}</p>\n</speech>\n')
    corpus = read_corpus(path, region="party", doc="speech.id", columns=columns)
    assert (tags(corpus), lemmas(corpus), [s.doc for s in corpus]) == (["N", "N"], ["ship", "ship"], ["u1", "u1"])
    assert texts(read_corpus(path, region="party", text="speech")) == ["Ships Ship"]


def test_tei_speeches_hold_only_what_was_said(tmp_path):
    content = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY pound "&#163;">]>
    <TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="day1"><teiHeader><setting><date when="2031"/></setting></teiHeader>
    <text><div region="GB"><u who="#ann"><seg>A ca<hi>fé</hi></seg><seg>&pound;1<note>Laughter</note>caf&eacute;</seg>
    <kinesic><desc>Nods</desc></kinesic></u><u who="#bob" region="IE"><choice><sic>teh</sic><corr>the</corr></choice>
    fer<lb break="no"/>ry</u><u who="#bob"><vocal/></u></div></text></TEI>"""
    path = write(tmp_path, "a.xml", content.encode("latin-1"))
    corpus = read_corpus(path, text="u", author="who", time="date")
    assert [(s.words, s.region, s.author, s.doc, s.time) for s in corpus] == [
        (["a", "café", "1", "café"], "GB", "ann", "day1", 2031),
        (["teh", "ferry"], "IE", "bob", "day1", 2031),
    ]
    assert corpus.notes == ["Left out 1 row(s) that have no text."]
    for options in ({}, {"text": "speech"}):
        with pytest.raises(InputError, match=r"(?=.*--text).*\bseg\b"):
            read_corpus(path, **options)


def test_the_bnc_keeps_its_tokens_and_describes_its_speakers(tmp_path):
    corpus = read_corpus(write(tmp_path, "K1.xml", BNC), text="u", author="who", region="who.dialect")
    assert (corpus.text(0), corpus[0].region, corpus[0].doc) == ("Lorries don't. No", "north", "K1")
    assert (tags(corpus), lemmas(corpus)) == (["NN2", "VDB", "XX0", "ITJ"], ["lorry", "do", "not", "no"])


def test_annotated_parlamint_beside_its_list_of_speakers(tmp_path):
    content = """<TEI><u who="#ana"><s>
      <w>Del<w norm="de" lemma="de" msd="UPosTag=ADP"/>
         <w norm="el" lemma="el" msd="UPosTag=DET|Number=Sing"/>
      </w>
      <w lemma="mar" msd="UPosTag=NOUN" join="right">mar</w>
      <pc>»</pc><linkGrp><link/></linkGrp></s></u></TEI>"""
    for name, text in (("ES/a.ana.xml", content), ("ES/people.xml", "<listPerson/>"), ("ES/README.md", "x")):
        write(tmp_path, name, text)
    corpus = read_corpus(tmp_path, text="u", format="xml")
    assert (corpus.text(0), tags(corpus, "morph")) == ("Del mar»", ["ADP", "DET|Number=Sing", "NOUN"])
    write(tmp_path, "ES/a.xml", "<TEI><u>Del mar</u></TEI>")
    with pytest.raises(InputError, match="cannot be read together"):
        read_corpus(tmp_path, text="u", format="xml")


def test_xml_opens_no_other_file_and_names_a_broken_line(tmp_path):
    assert texts(read_corpus({"FR": write(tmp_path, "a.xml", "<u>caf&eacute;</u>")}, text="u")) == ["café"]
    other = write(tmp_path, "other.txt", "elsewhere")
    for content, message in (
        (f'<!DOCTYPE a [<!ENTITY x SYSTEM "{other.as_uri()}">]><u>&x;</u>', "never opened"),
        ("<u>&unheard;</u>", "unheard"),
        ("<a>\n<u>one</u>\n<u>two</a>", "line 3: broken XML"),
    ):
        with pytest.raises(InputError, match=message):
            read_corpus({"GB": write(tmp_path, "a.xml", content)}, text="u")


def test_conllu_keeps_the_text_as_written(tmp_path):
    content = word("1-2", "Del") + word(1, "De", "de") + word(2, "el") + word(3, "mar", other="SpaceAfter=No")
    content += word(4, ",") + word("5-6", "don't") + word(5, "do") + word(6, "n't", "not") + word(6.1, "go")
    corpus = read_corpus({"ES": write(tmp_path, "a.conllu", content)})
    assert (corpus.text(0), lemmas(corpus)) == ("Del mar, don't", ["de", "el", "mar", "do", "not"])
    assert len(concordance(corpus, "el")) == 1


def test_a_speaker_holds_for_one_sentence_and_a_region_for_the_document(tmp_path):
    comments = [
        "# newdoc id = a\n# region = UK\n# speaker = ann\n",
        "",
        "# speaker = bob\n",
        "# newdoc\n# region = US\n",
    ]
    path = write(tmp_path, "a.conllu", "\n".join(comment + word(1, "hi") for comment in comments))
    corpus = read_corpus(path, author="speaker")
    assert [(s.region, s.author) for s in corpus] == [("UK", "ann"), ("UK", None), ("UK", "bob"), ("US", None)]


def test_parlamint_joins_its_metadata(tmp_path):
    labels = write(tmp_path, "s1-meta.tsv", "Text_ID\tID\tParty\ns1\tu1\tAAA\ns1\tu2\tBBB\n")
    write(tmp_path, "s1.txt", 'u1\t"Ferries, I say\nu2\tBridges\n')
    assert read_corpus(tmp_path, columns="id,text", metadata=labels, on="id", region="Party").regions == ["AAA", "BBB"]
    path = write(tmp_path, "s1.conllu", "".join(f"# newdoc id = u{n}\n{word(1, 'hi')}\n" for n in (1, 2)))
    with pytest.raises(InputError, match="--on doc=ID"):
        read_corpus(path, metadata=labels, on="ID", region="Party")
    assert read_corpus(path, metadata=labels, on="doc=ID", region="Party").regions == ["AAA", "BBB"]


def test_a_transcript_is_a_table_with_marks(tmp_path):
    rows = ["Line\tSpkr\tContent", "1\tann\tWhere?", "2\tbob\t(pause 0.40)", "3\tbob\tNear /RD-PLACE-1/ <laugh> it."]
    write(tmp_path, "AAA/1.txt", "\n".join(rows))
    with pytest.raises(InputError, match="--markup transcript"):
        read_corpus(tmp_path, text="Content")
    corpus = read_corpus(tmp_path, text="Content", author="Spkr", markup="transcript")
    assert [(s.words, s.author) for s in corpus] == [(["where"], "ann"), ([], "bob"), (["near", "it"], "bob")]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (GLOWBE, "--format glowbe"),
        (GLOWBE.removeprefix("##101 "), "--format glowbe"),
        (WLP, "--format wlp"),
        (VERTICAL, "--format vertical"),
        (BNC, "--format xml"),
        (word(1, "hi"), "--format conllu"),
        ('{"text": "hi"}\n', "--format jsonl"),
        ("s1.u1\tI beg to move.\n", "--columns"),
        ("Line\tSpkr\tContent\n1\tann\tHello there\n", "--text"),
        ('id,speaker,said\n1,ann,"Well, yes"\n', "--text"),
        ('File type = "ooTextFile"\n', "Praat"),
    ],
    ids=lambda value: value[:12],
)
def test_markup_and_tables_are_never_read_as_prose(tmp_path, content, advice):
    write(tmp_path, "GB/a.txt", content)
    for format in ("documents", "lines"):
        with pytest.raises(InputError, match=advice):
            read_corpus(tmp_path, format=format)
    assert len(read_corpus(tmp_path, format="lines", markup="none")) == len(content.splitlines())


@pytest.mark.parametrize(
    "content",
    [
        "\tAn indented line.\n\tAnd another.\n",
        "1.\tA numbered paragraph.\n\n2.\tAnd another.\n",
        "Well, yes\nOh, no\n",
        "text, and more\nof it, too\n",
        "## 1 A heading\n#1 fan\n",
        "<3 you\n[Verse 1]\n",
    ],
)
def test_ordinary_prose_is_not_mistaken_for_them(tmp_path, content):
    write(tmp_path, "GB/a.txt", content)
    assert "\n\n".join(texts(read_corpus(tmp_path))) == content.rstrip("\n")


def test_ngrams_keep_googles_tokens(tmp_path):
    path = write(tmp_path, "us", "well-known , e.g. 's U.S.\t1900\t7\t2\n")
    assert read_corpus({"US": path}, format="ngrams")[0].words == ["well-known", ",", "e.g.", "'s", "u.s."]


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ("*.txt", {"columns": "id,text", "quoting": "none", "markup": "transcript", "on": "id=ID"}),
        ("*.xml", {"text": "u", "on": "u.id=ID"}),
    ],
)
def test_the_manuals_recipes_for_parlamint(tmp_path, files, options):
    for country in ("GB", "ES-CT"):
        name = f"{country}/2031/ParlaMint-{country}_2031-01-09"
        write(tmp_path, f"{name}.txt", f'{country}.u1\t"Order [[Laughter]]\n')
        write(tmp_path, f"{name}.xml", f'<TEI><u xml:id="{country}.u1"><seg xml:id="s">Order</seg></u></TEI>')
        write(tmp_path, f"{name}-meta.tsv", f"ID\tDate\tSpeaker_ID\n{country}.u1\t2031-01-01\t{country}-ann\n")
    labels = {"metadata": tmp_path / "*/*/*-meta.tsv", "author": "Speaker_ID", "time": "Date"}
    corpus = read_corpus(tmp_path / "*" / "*" / files, name_pattern="ParlaMint-{region}_*", **labels, **options)
    assert [s[:4] for s in corpus] == [(["order"], name, f"{name}-ann", 2031) for name in ("ES-CT", "GB")]
