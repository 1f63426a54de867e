local base = import '../lib/base.libsonnet';

base.single_task('ucca', { type: 'graph-based', second_pass: true, head_labels: ['P', 'S', 'C', 'H', 'A', 'D', 'E', 'T', 'Q', 'G', 'L', 'N', 'R', 'F'] })
