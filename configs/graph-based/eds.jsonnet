local base = import '../lib/base.libsonnet';

base.single_task('eds', { type: 'graph-based', second_pass: true })
