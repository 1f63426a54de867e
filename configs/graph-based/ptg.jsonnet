local base = import '../lib/base.libsonnet';

base.single_task('ptg', { type: 'graph-based', edge_lexicon: true })
