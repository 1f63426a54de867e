// Gold graphs, and the English parser's for `source.unlabelled`. Give `source` and `languages` with -o.
(import '../lib/cross-lingual.libsonnet').own({
  synthetic: { projector: 'intersection-first', synthetic: 10000, training: { 'trainer.num_epochs': 12 } },
})
