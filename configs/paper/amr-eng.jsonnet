local paper = import 'mrp2020.libsonnet';

paper.tupa('amr', 'eng', paper.bert_large)
