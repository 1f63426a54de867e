"""The built-in recipes, on model-written files in the upstream layouts."""

import gzip
import json
import tarfile
from collections import defaultdict

import pytest

from mrp_frameworks.ptg.recipes import CzEngRecipe
from mrp_suite import registry
from mrp_suite.corpora.fetch import load_recipe
from mrp_suite.corpora.lexicons import load_lexicon
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.corpora.recipe import read_text
from mrp_suite.formats import read
from mrp_suite.formats.io import read_texts


@pytest.fixture
def fetch_from_mirror(mrp, mirror, data_directory):
    """Serve `contents` (by source name) from the mirror, fetch the corpus, and return stderr."""

    def run_fetch(name, contents):
        recipe = load_recipe(name)
        for key, source in recipe.sources.items():
            mirror.add_source(source, contents[key])
        stderr = mrp("data", "fetch", name, "--mirror", mirror.url, "--no-check").stderr
        assert {path.name for path in (data_directory / name).iterdir()} == set(recipe.digests)
        return stderr

    return run_fetch


def read_ids(name):
    return [graph.id for graph in read(resolve_data_path(f"corpus:{name}"))]


def build_passages(sentences):
    def build_passage(name, words):
        terminals = "".join(
            f'<node ID="0.{position}"><attributes text="{word}"/></node>'
            for position, word in enumerate(words, 1)
        )
        unit = f'<node ID="1.1"><edge toID="0.{len(words)}" type="Terminal"/></node>'
        layers = f'<layer layerID="0">{terminals}</layer><layer layerID="1">{unit}</layer>'
        return f'<root passageID="{name}">{layers}</root>'

    return {f"top/{name}.xml": build_passage(name, text.split()) for name, text in sentences.items()}


def test_english_ucca_uses_ud_texts_and_trees(fetch_from_mirror):
    tree = "# sent_id = reviews-{}\n# text = Go!\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n"
    tree += "2\t!\t!\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"
    trees = {"top/not-to-release/sources/reviews/1.xml.conllu": "".join(map(tree.format, "abcde"))}
    id_lists = {"train.txt": "b\na\n", "dev.txt": "c\n", "test.txt": "d\n"}
    stderr = fetch_from_mirror(
        "ucca-eng", {"xml": build_passages(dict.fromkeys("abcde", "Go !")), "ud": trees, **id_lists}
    )
    assert read_ids("ucca-eng/train") == read_ids("ucca-eng/train.conllu") == ["b", "a"]
    assert [(graph.input, graph.language) for graph in read(resolve_data_path("corpus:ucca-eng/dev"))] == [
        ("Go!", "eng")
    ]
    assert "1 sentences in no split" in stderr


def test_german_ucca_restores_spacing_from_books(fetch_from_mirror):
    names = [str(index) for index in range(202)]
    sentences = dict.fromkeys(names, "Ja .") | {
        "t": "So dass die Mond scheibe stieg .",
        "u": "Nie gedruckt .",
    }
    contents = {
        "20K/xml": build_passages(sentences),
        "20K/book.txt": "Ja. So daß die Mond-\n\n— 7 —\nscheibe\nstieg.",
        "20K/conll2020_training.txt": "\n".join(names),
        "20K/conll2020_evaluation.txt": "t\nu\n",
        "LPP/xml": build_passages({"p": "Bitte , ein Schaf !"}),
        "LPP/book.txt": "Bitte , ein Schaf !",
        "LPP/conll2020_evaluation.txt": "p\n",
    }
    assert "1 original spacings" in fetch_from_mirror("ucca-deu", defaultdict(str, contents))
    assert (read_ids("ucca-deu/train"), read_ids("ucca-deu/dev")) == (
        names[:175] + names[200:],
        names[175:200],
    )
    test = list(read(resolve_data_path("corpus:ucca-deu/test")))
    texts = ["So dass die Mondscheibe stieg.", "Nie gedruckt .", "Bitte, ein Schaf!"]
    assert [graph.input for graph in test] == texts
    assert [graph.input[graph.nodes[0].anchors[0].start :] for graph in test] == [".", ".", "!"]


def build_profiles(recipe_name, items):
    columns = {
        "item": ("i-id", "i-input", "i-wf"),
        "parse": ("parse-id", "i-id"),
        "result": ("parse-id", "mrs"),
    }
    schema = "".join(
        f"{table}:\n" + "".join(f"  {name} :string\n" for name in names) + "\n"
        for table, names in columns.items()
    )
    mrs = "[ TOP: h0 INDEX: e2 RELS: < [ _rain_v_1<0:4> LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"
    contents = {}
    for key in load_recipe(recipe_name).sources:
        profile, table = key.split("/")
        row = {"item.gz": "{0}@{1}@1\n", "parse.gz": "{0}@{0}\n"}.get(table, "{0}@" + mrs + "\n")
        rows = "".join(row.format(*item) for item in items.get(profile, {}).items())
        contents[key] = schema if table == "relations" else gzip.compress(rows.encode())
    return contents


@pytest.mark.slow
def test_extra_eds_excludes_sentences_of_base_corpus(fetch_from_mirror):
    items = {"ecpr": {1: "rain"}, "bcs": {1: "rain", 2: "rain 2"}, "cb": {1: "rain 2", 2: "rain 3"}}
    fetch_from_mirror("eds-eng-extra", build_profiles("eds-eng-extra", items))
    assert (read_ids("eds-eng-extra/train"), read_ids("eds-eng-extra/cb")) == (["bcs-2"], ["cb-2"])


@pytest.mark.slow
def test_eds_drops_duplicates_and_titles_and_subsamples_dev(fetch_from_mirror):
    items = {
        "csli": {1: "rain"},
        "ws201": {100010: "rain title", 100020: "rain", 100030: "rain again"},
        "ecpa": {1: "rain", 2: "rain 2", 3: "rain 3"},
        "ws212": {4: "rain 4", 5: "rain 5"},
    }
    assert "2 repeated sentences" in fetch_from_mirror("eds-eng", build_profiles("eds-eng", items))
    assert (read_ids("eds-eng/train"), read_ids("eds-eng/dev")) == (
        ["csli-1", "ws201-100030"],
        ["ecpa-2", "ws212-5"],
    )


def test_drg_counts_ill_formed_documents(fetch_from_mirror):
    document = "%%% out/p00/d000{}/en.drs.clf\nb1 REF e1\nb1 rain {} e1\n\n"
    clauses = document.format(1, "x1") + document.format(2, '"v.01"')
    contents = {key: "Bad.\nRain.\n" if ".raw" in key else clauses for key in load_recipe("drg-eng").sources}
    assert "3 ill-formed documents" in fetch_from_mirror("drg-eng", contents)
    assert [(graph.id, graph.input) for graph in read(resolve_data_path("corpus:drg-eng/train"))] == [
        ("p00/d0002", "Rain.")
    ]


def test_ptg_keeps_only_english_zones(fetch_from_mirror):
    registry.register("recipe", "ptg-eng")(CzEngRecipe)
    words = '<a_tree><children id="a"><form>Hi</form><ord>1</ord></children></a_tree>'
    zones = "".join(
        f'<zone language="{code}"><trees>{words}<t_tree/></trees></zone>' for code in ("cs", "en")
    )
    treex = '<treex_document><bundles id="{}"><zones>{}</zones></bundles></treex_document>'
    contents = {key: gzip.compress(treex.format(key[5], zones).encode()) for key in CzEngRecipe.sources}
    assert "3 graphs of the Czech side" in fetch_from_mirror("ptg-eng", contents)
    assert read_ids("ptg-eng/test") == ["1-en", "2-en", "3-en"]


def build_amr_release(count, metadata=""):
    entries = (f"# ::id s{index}\n# ::snt Hi\n{metadata}(h / hi)\n\n" for index in range(count))
    return "# AMR release\n\n" + "".join(entries)


def test_little_prince_is_split_by_position(fetch_from_mirror):
    fetch_from_mirror(
        "amr-little-prince",
        {"3.0.txt": build_amr_release(289), "1.6.txt": build_amr_release(1, "# ::zh 你好\n")},
    )
    assert [read_ids(f"amr-little-prince/{split}")[0] for split in ("dev", "test", "train")] == [
        "s0",
        "s145",
        "s288",
    ]
    assert read_texts(resolve_data_path("corpus:amr-little-prince/zho")) == {"s0": "你好"}


def test_bio_drops_truncated_graph(fetch_from_mirror):
    contents = defaultdict(lambda: build_amr_release(2), {"train.txt": build_amr_release(2)[:-5]})
    assert "1 truncated graphs" in fetch_from_mirror("amr-bio", contents)
    assert (read_ids("amr-bio/train"), read_ids("amr-bio/dev")) == (["s0"], ["s0", "s1"])


def test_massive_has_translations_and_slots(fetch_from_mirror):
    def build_json_line(utterance_id, text, **fields):
        return (
            json.dumps({"id": str(utterance_id), "utt": text, "annot_utt": f"[x : {text}]", **fields}) + "\n"
        )

    locales = ("en-US", "de-DE", "it-IT", "es-ES", "zh-CN", "fr-FR")
    archive = {
        f"1.1/data/{locale}.jsonl": build_json_line(10, locale) + build_json_line(9, "ok")
        for locale in locales
    }
    fetch_from_mirror(
        "amr-massive",
        {"graphs.jsonl": build_json_line(10, "hi", partition="dev", raw_amr="(h / hi)"), "massive": archive},
    )
    assert read_text(resolve_data_path("corpus:amr-massive/dev")) == "# ::id 10\n# ::snt hi\n(h / hi)\n\n"
    assert read_text(resolve_data_path("corpus:amr-massive/deu")) == "9\tok\n10\tde-DE\n"
    assert read_text(resolve_data_path("corpus:amr-massive/zho.slots")) == "10\t[x : zh-CN]\n"


@pytest.mark.parametrize("name", ["sbn-deu", "sbn-eng", "sbn-ita", "sbn-nld"])
def test_sbn_splits_keep_ill_formed_documents(name, fetch_from_mirror):
    content = "p00/d0001\nOwls.\nowl.n.01 Agent +1\n\np00/d0002\nRain.\nrain.n.01\n\n"
    fetch_from_mirror(name, dict.fromkeys(load_recipe(name).sources, content))
    extra_split = "long" if name == "sbn-eng" else "silver"
    assert (
        read_ids(f"{name}/train.sbn") == read_ids(f"{name}/{extra_split}.sbn") == ["p00/d0001", "p00/d0002"]
    )


def test_erg_lexicon_merges_synopses(fetch_from_mirror):
    surface = "predicates:\n  _rise_v_1 : ARG0 e, ARG1 x.\n  _rise_v_1 : ARG0 e, [ ARG2 x ].\n"
    contents = {"abstract.smi": "", "surface.smi": surface, "irregs.tab": "rose V_PST_OLR rise\n"}
    fetch_from_mirror("erg", contents)
    lexicon = load_lexicon("erg")
    assert (lexicon.entries["_rise_v_1"], lexicon.lemmas) == ("ARG1 ARG2", {"rose": "rise"})


def test_propbank_lexicon_ignores_malformed_examples(fetch_from_mirror):
    frames = (
        '<frameset><roleset id="give_up.07"><aliases><alias>surrender</alias></aliases>'
        '<roles><role n="0"/><role n="m"/></roles>'
        '<usagenotes><usage resource="AMR" version="2019" inuse="+"/></usagenotes>'
        "<example><arg></rel></example></roleset></frameset>"
    )
    contents = {"frames": {"top/frames/give.xml": frames}, "amr.xml": "<frameset/>", "irregs.tab": ""}
    fetch_from_mirror("propbank", contents)
    lexicon = load_lexicon("propbank")
    assert (lexicon.entries["give-up-07"], lexicon.labels["surrender"]) == ("ARG0", "give-up-07")


def test_wordnet_lexicon_keeps_license_and_omits_personal_names(fetch_from_mirror):
    categories = ("noun", "verb", "adj", "adv")
    files = {
        f"dict/{name}": "" for category in categories for name in (f"index.{category}", f"{category}.exc")
    }
    files["dict/index.noun"] = "  1 The license\ncat n 8 0\njo_doe n 1 0\n"
    files["dict/data.noun"] = "00000001 18 n 01 Jo_Doe 0 001 @i 00000002 n 0000 | a person\n"
    fetch_from_mirror("wordnet", {"dict": files})
    lexicon = load_lexicon("wordnet")
    assert (lexicon.entries, lexicon.notice) == ({"event.v": "1", "cat.n": "8"}, "The license")


def build_amr_examples(*sentences, graph="(h / hi)", id_prefix=""):
    entries = (
        f"# ::id {id_prefix}{index}\n# ::snt {text}\n{graph}\n\n" for index, text in enumerate(sentences)
    )
    return "".join(entries)


def read_sentences(name):
    return [graph.input for graph in read(resolve_data_path(f"corpus:{name}"))]


def test_extra_gold_drops_held_out_repeated_malformed_and_ldc_examples(fetch_from_mirror):
    contents = {
        "held-out/bio-dev.txt": build_amr_examples("Cells divide ."),
        "qald/test.txt": build_amr_examples("Who won?"),
        "dialogue.txt": build_amr_examples("cells divide", "WHO WON", "Hi  there", "...")
        + build_amr_examples("Unclosed", graph="(h / hi")
        + build_amr_examples("Undefined", graph="(h / hi :ARG0 x2)"),
        "tempqa.json": json.dumps([{"ID": "7", "TEXT": "Unclosed", "AMR": "(u / unclosed)"}]),
        "dictionary.txt": build_amr_examples("Own", id_prefix="isi_")
        + build_amr_examples("News", id_prefix="nw"),
        "guidelines.txt": "# ::id 1\n# ::snt Hello\n# ::snt Hi, there!\n# ::snt Howdy\n(h / hi)\n",
    }
    assert "2 malformed graphs" in fetch_from_mirror("amr-extra-gold", defaultdict(str, contents))
    assert read_sentences("amr-extra-gold/dialogue") == ["Hi there"]
    assert read_ids("amr-extra-gold/tempqa") == ["amr-tempqa.all.7"]
    assert read_sentences("amr-extra-gold/isi-dictionary") == ["Own"]
    assert read_sentences("amr-extra-gold/isi-guidelines") == ["Hello", "Howdy"]


def test_silver_drops_deft_sentences_and_placeholders(fetch_from_mirror):
    sts_examples = build_amr_examples("Licensed", "Rain falls", "Empty line")
    contents = {key: sts_examples for key in load_recipe("amr-silver").sources if key.startswith("sts/")}
    contents |= {
        f"sts/{split}.tsv": "n\tdeft-news\t1\nn\theadlines\t1\n" for split in ("train", "dev", "test")
    }
    contents |= {"tempqa.json": "[]", "sick/src.dev.amr": build_amr_examples("header", "A dog", "Empty line")}
    assert "6 sentences of LDC corpora" in fetch_from_mirror("amr-silver", defaultdict(str, contents))
    assert read_sentences("amr-silver/sts-headlines") == ["Rain falls"]
    assert read_ids("amr-silver/sick") == ["amr-bamboo.sick.src-dev-1"]


def test_semeval_splits_follow_numeric_order(fetch_from_mirror, monkeypatch, data_directory):
    split_sizes = {"train": 1, "dev": 2, "test": 1}
    monkeypatch.setattr(type(load_recipe("ucca-semeval-fra")), "split_sizes", split_sizes)
    fetch_from_mirror(
        "ucca-semeval-fra", {"xml": build_passages(dict.fromkeys(["8", "9", "10", "11"], "Oui"))}
    )
    assert [read_ids(f"ucca-semeval-fra/{split}") for split in split_sizes] == [["8"], ["10", "9"], ["11"]]
    with tarfile.open(data_directory / "ucca-semeval-fra/dev.xml.tar.xz") as archive:
        assert archive.getnames() == ["dev/10.xml", "dev/9.xml"]


def test_text_drops_short_and_repeated_lines(fetch_from_mirror):
    contents = {
        "commonvoice-wikipedia.txt": "Der Hund bellt laut.\nZu kurz.\n",
        "commonvoice-sentence-collector.txt": "Der Hund bellt laut!\nDie  Katze ist hier.",
    }
    fetch_from_mirror("text-deu", contents)
    paths = [resolve_data_path(f"corpus:text-deu/{name.removesuffix('.txt')}") for name in contents]
    assert list(map(read_text, paths)) == ["Der Hund bellt laut.\n", "Die Katze ist hier.\n"]
