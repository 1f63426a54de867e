local paper = import 'mrp2020.libsonnet';

paper.tupa('ptg', 'eng', paper.bert_large)
