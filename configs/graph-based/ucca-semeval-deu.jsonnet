local base = import '../lib/base.libsonnet';

(import 'ucca-deu.jsonnet') + base.corpus('ucca-semeval-deu', 'deu') + {
  // The task gives the tokens.
  model+: { token_cuts: false },
  trainer+: { validation_metric: 'ucca-semeval' },
}
