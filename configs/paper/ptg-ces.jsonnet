local paper = import 'mrp2020.libsonnet';

paper.tupa('ptg', 'ces', paper.bert_multilingual)
