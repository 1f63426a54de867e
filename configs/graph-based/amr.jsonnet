local base = import '../lib/base.libsonnet';

base.single_task('amr', { type: 'graph-based', second_pass: true, edge_lexicon: true })
