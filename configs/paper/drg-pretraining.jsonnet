local paper = import 'mrp2020.libsonnet';

// The English model from which paper/drg-deu starts.
paper.tupa('drg', 'eng', paper.bert_multilingual)
