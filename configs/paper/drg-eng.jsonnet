local paper = import 'mrp2020.libsonnet';

paper.tupa('drg', 'eng', paper.bert_large)
