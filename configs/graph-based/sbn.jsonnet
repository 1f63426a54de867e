local base = import '../lib/base.libsonnet';

base.single_task('sbn', { type: 'graph-based', second_pass: true, edge_lexicon: true }) + {
  trainer+: { validation_metric: 'sbn' },
}
