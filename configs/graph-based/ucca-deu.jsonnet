local base = import '../lib/base.libsonnet';

(import 'ucca.jsonnet') + base.corpus('ucca-deu', 'deu') + base.with_encoder('FacebookAI/xlm-roberta-large') + base.with_layers([11, 13, 15, 17]) + base.schedule(epochs=12, batch_tokens=600) + {
  // The gold anchors split compounds.
  model+: { token_cuts: true },
}
