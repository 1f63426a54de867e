local base = import '../lib/base.libsonnet';

base.single_task('drg', { type: 'graph-based', second_pass: true, edge_lexicon: true }) + {
  model+: { tasks+: { drg+: { framework: { type: 'drg', participants: 'nodes' } } } },
}
