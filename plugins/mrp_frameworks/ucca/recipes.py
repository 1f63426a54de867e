"""The open UCCA corpora."""

from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from mrp_frameworks.ucca.spacing import SpacingIndex, detokenize_text, remove_page_numbers
from mrp_suite.corpora.recipe import SPLITS, Recipe, read_text, write_split
from mrp_suite.corpora.sources import GitHubRepository
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import DroppedCounts, ReadOptions, read, write
from mrp_suite.graph import Graph

TIMESTAMP = "2020-06-01"
REPOSITORY_PREFIX = "UniversalConceptualCognitiveAnnotation/UCCA_"
# Each repository has its sentences on one branch, and its lists and texts on another.
_WEB_XML = GitHubRepository(f"{REPOSITORY_PREFIX}English-EWT", "9b7211cebf5857415c52dd095bc3b04c80f85d38")
_WEB_TEXT = GitHubRepository(f"{REPOSITORY_PREFIX}English-EWT", "7e95a3fa390250dafc67f0068eafd9ab37396ecb")
_VERNE_XML = GitHubRepository(f"{REPOSITORY_PREFIX}German-20K", "4d41e756029b3417be58241c6ef015904dcc485f")
_VERNE_TEXT = GitHubRepository(f"{REPOSITORY_PREFIX}German-20K", "000203c063054bce0ac3a99b70f744a87f88a1e5")
_PRINCE_XML = GitHubRepository(f"{REPOSITORY_PREFIX}German-LPP", "f60012191741927771e01521ff19e9143a578202")
_PRINCE_TEXT = GitHubRepository(f"{REPOSITORY_PREFIX}German-LPP", "56686cd03a01ac181e547df679ea3d56499ddaeb")
_WIKI_XML = GitHubRepository(f"{REPOSITORY_PREFIX}English-Wiki", "b532a4df42ab4abc77b69e9618015d14c07d5c25")
_UD_2_6 = GitHubRepository("UniversalDependencies/UD_English-EWT", "e2228dfb3d6911a11ba2951540464242e570f5a1")


class EnglishWebRecipe(Recipe):
    """The reviews of the English Web Treebank, with the spacing and the gold companion data of UD."""

    size = "2,724 train, 554 dev, 535 test"
    terms = "CC BY-SA 3.0; text and companion data CC BY-SA 4.0"
    credit = "Hebrew University of Jerusalem (Hershcovich, Abend and Rappoport 2019); UD English-EWT 2.6"
    sources: ClassVar = {
        "xml": _WEB_XML.get_archive_source("*.xml"),
        "ud": _UD_2_6.get_archive_source("not-to-release/sources/reviews/*.conllu"),
        **{f"{split}.txt": _WEB_TEXT.get_file_source(f"{split}.txt") for split in SPLITS},
    }
    digests: ClassVar = {
        "train.mrp.gz": "992fe18468265353c04e9fc08966b5b76420b6bfb63170003c9e26bf69a0e0ff",
        "dev.mrp.gz": "7b66cf1883c7009f2d7d6b9b139aed3635f40d424a9fcd5395b60c3c8304f048",
        "test.mrp.gz": "3d03aa49019d7dc8a6cfa4b2da7a8fbb32153850a40abef32a33746d59b670e3",
        "train.conllu.gz": "a1cf5211c678c1a5ba86fcc06d4d7f50b0a11a1e1e72e38c0d3d0e9296426632",
        "dev.conllu.gz": "bfc5e54a392a5e1a12b84c67ed904981c514e2550608ea8177400224e798b7b2",
        "test.conllu.gz": "8ae2b47c515a8e7469ca0c012a63c21011e86d3c8924e95e987e47cd2180c566",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the graphs and the companion data of each split."""
        trees = {tree.id.removeprefix("reviews-"): tree for tree in read(source_directory / "ud", "conllu")}
        texts = {tree_id: tree.input for tree_id, tree in trees.items() if tree.input}
        options = ReadOptions(texts, "eng", dropped_counts, keep_all=False)
        graphs = read_passages(source_directory / "xml", options, "UCCA_English-EWT v1.0.1")
        for split in SPLITS:
            split_graphs = _pop_listed_graphs(graphs, source_directory / f"{split}.txt")
            write_split(split_graphs, output_directory / f"{split}.mrp.gz", TIMESTAMP)
            companion = _pop_listed_graphs(trees, source_directory / f"{split}.txt")
            for graph, tree in zip(split_graphs, companion, strict=True):
                tree.id = graph.id
            dropped_counts.update(write(companion, output_directory / f"{split}.conllu.gz"))
        dropped_counts["sentences in no split"] += len(graphs)


class WikipediaRecipe(Recipe):
    """Release 2.0 of English Wikipedia, for training. The sentences are tokenized."""

    size = "5,057 train"
    terms = "CC BY-SA 3.0"
    credit = "Hebrew University of Jerusalem (Abend and Rappoport 2013)"
    sources: ClassVar = {"xml": _WIKI_XML.get_archive_source("*.xml")}
    digests: ClassVar = {"train.mrp.gz": "208fd704b533a8e19506c9abde00746ef8b13a4ca0be4735efa0931a9dc88af8"}

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write all sentences as the training set."""
        options = ReadOptions(language="eng", losses=dropped_counts, keep_all=False)
        graphs = read_passages(source_directory / "xml", options, "UCCA_English-Wiki v2.0")
        write_split(graphs.values(), output_directory / "train.mrp.gz", TIMESTAMP)


class GermanRecipe(Recipe):
    """The German data of MRP 2020, from the organizers' lists. Dev is held out from its training set."""

    size = "3,875 train, 250 dev, 444 test"
    terms = "CC BY-SA 3.0"
    credit = "Hebrew University of Jerusalem (Oepen et al. 2020)"
    sources: ClassVar = {
        "20K/xml": _VERNE_XML.get_archive_source("*.xml"),
        "20K/book.txt": _VERNE_TEXT.get_file_source("Verne__20000_Meilen.txt"),
        "LPP/xml": _PRINCE_XML.get_archive_source("*.xml"),
        "LPP/book.txt": _PRINCE_TEXT.get_file_source("kleine_prinz.nicole_corrected.preprocessed.txt"),
        **{
            f"{book}/{name}": repository.get_file_source(name)
            for book, repository in (("20K", _VERNE_TEXT), ("LPP", _PRINCE_TEXT))
            for name in ("unmatched_sentences.txt", "conll2020_training.txt", "conll2020_evaluation.txt")
        },
    }
    digests: ClassVar = {
        "train.mrp.gz": "6aaddc7a83b73bb6909b7f7fedc77871221d6961a9f6357fc5968b16674b90d5",
        "dev.mrp.gz": "38172f08704cf02bf88044cd8038aedac8b7da6f16bdf5e4fb57709f888c5191",
        "test.mrp.gz": "913a41fa4363c8663306ae14359b6a9ff98883d8f6863aeec1c8093349b37217",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the three splits, with the spacing of the two books."""
        training_graphs, test_graphs = [], []
        for name, version, clean_text in (
            ("20K", "v1.1", remove_page_numbers),
            ("LPP", "v1.0", detokenize_text),
        ):
            directory = source_directory / name
            options = ReadOptions(language="deu", losses=dropped_counts, keep_all=False)
            graphs = read_passages(directory / "xml", options, f"UCCA_German-{name} {version}")
            book_text = clean_text(read_text(directory / "book.txt"))
            # The second file has the sentences whose wording differs from the book's.
            spacing_index = SpacingIndex(book_text + "\n" + read_text(directory / "unmatched_sentences.txt"))
            for graph in graphs.values():
                spacing_index.restore_spacing(graph, dropped_counts)
            training_graphs += _pop_listed_graphs(graphs, directory / "conll2020_training.txt")
            test_graphs += _pop_listed_graphs(graphs, directory / "conll2020_evaluation.txt")
            dropped_counts["sentences in no split"] += len(graphs)
        splits: dict[str, list[Graph]] = {"train": [], "dev": [], "test": test_graphs}
        for index, graph in enumerate(training_graphs):
            # Every 16th block of 25 sentences, from the 8th: blocks keep most of a passage in one split.
            splits["dev" if index // 25 % 16 == 7 else "train"].append(graph)
        for split, split_graphs in splits.items():
            write_split(split_graphs, output_directory / f"{split}.mrp.gz", TIMESTAMP)


def read_passages(directory: Path, options: ReadOptions, provenance: str) -> dict[str, Graph]:
    """Read the XML files in `directory` into graphs by id."""
    return {graph.id: replace(graph, provenance=provenance) for graph in read(directory, "ucca", options)}


def _pop_listed_graphs(graphs: dict[str, Graph], ids_path: Path) -> list[Graph]:
    """Remove and return the graphs whose ids the file `ids_path` lists, in its order."""
    try:
        return [graphs.pop(graph_id) for graph_id in read_text(ids_path).split()]
    except KeyError as error:
        raise DataError(f"the sentence {error} is missing or listed twice", Location(ids_path.name)) from None
