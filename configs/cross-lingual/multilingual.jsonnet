// One parser for all languages, then tuned on each. Give `source` and `languages` with -o.
(import '../lib/cross-lingual.libsonnet').own({
  multilingual: {
    projector: 'intersection-first',
    multilingual: true,
    training: { 'trainer.num_epochs': 12 },
    fine_tuning: { 'trainer.num_epochs': 4, 'trainer.optimizer.lr': 5e-4 },
  },
})
