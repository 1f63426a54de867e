local paper = import 'mrp2020.libsonnet';

paper.hit_scir('eds', 'eng', paper.bert_base, width=300)
