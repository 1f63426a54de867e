local paper = import 'mrp2020.libsonnet';

paper.tupa('ucca', 'eng', paper.bert_large)
