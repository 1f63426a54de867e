local paper = import 'mrp2020.libsonnet';

paper.hit_scir('ucca', 'deu', paper.bert_multilingual, width=200)
