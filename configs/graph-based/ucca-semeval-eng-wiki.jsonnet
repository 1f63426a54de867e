local base = import '../lib/base.libsonnet';

(import 'ucca-eng.jsonnet') + base.corpus('ucca-semeval-eng-wiki', 'eng') + { trainer+: { validation_metric: 'ucca-semeval' } }
