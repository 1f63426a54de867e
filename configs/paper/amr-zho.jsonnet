local paper = import 'mrp2020.libsonnet';

paper.tupa('amr', 'zho', paper.bert_multilingual)
