import pytest

from support.alignment import align_graphs, format_alignments, read_sample

CASES = {
    "Mia moved to Paris.": "female.n.02=Mia city.n.01=Paris time.n.08=moved Destination=to Name=Paris",
    "We visited New York.": '"new~york"=New+York city.n.01=New "speaker"=We "now"=visited',
    "She didn't sleep.": "female.n.02=She time.n.08=did TPR=did Time=did box=did box=n't box=She",
    "The letter was written by Lena.": "time.n.08=was Agent=by Result=written",
    "Lena will paint the fence.": "time.n.08=will TPR=will box=fence",
    "Lena turned the lamp off.": "turn_off.v.01=turned+off",
    "My sister lives in Oslo.": 'person.n.01=sister Role=sister Of=My "speaker"=My',
    "Omar lost his keys.": "male.n.02=Omar User=his",
    "The room is not very big.": "time.n.08=is Attribute=big Degree=very box=not",
    "The woman who called left.": "box=woman box=left time.n.08=called time.n.08=left",
    "Who broke the vase?": 'person.n.01=Who "?"=Who break.v.05=broke',
    "The boy wants to swim.": "proposition.n.01=wants box=swim",
    "Two horses crossed the river.": '"2"=Two Quantity=Two',
    "Close the door!": '"hearer"=Close',
}


@pytest.fixture(scope="module")
def graphs_by_sentence():
    return {graph.input: graph for graph in align_graphs(read_sample("drg"))}


@pytest.mark.parametrize("sentence", CASES)
def test_construction_is_aligned(graphs_by_sentence, sentence):
    assert set(CASES[sentence].split()) <= set(format_alignments(graphs_by_sentence[sentence]))


def test_repeated_tokens_are_assigned_by_role(graphs_by_sentence):
    graph = graphs_by_sentence["Cats chase cats."]
    starts = {
        graph.nodes[edge.source].label: graph.nodes[edge.target].anchors[0].start for edge in graph.edges
    }
    assert (starts["Agent"], starts["Theme"]) == (0, 11)
