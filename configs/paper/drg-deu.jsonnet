local paper = import 'mrp2020.libsonnet';

// Train paper/drg-pretraining into this directory first.
paper.tupa('drg', 'deu', paper.bert_multilingual) { initialize_from: 'runs/drg-pretraining' }
