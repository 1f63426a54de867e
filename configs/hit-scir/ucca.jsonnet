local base = import '../lib/base.libsonnet';

base.single_task('ucca', { type: 'hit-scir', transitions: 'ucca' })
