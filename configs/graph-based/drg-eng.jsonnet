local base = import '../lib/base.libsonnet';

(import 'drg.jsonnet') + base.corpus('drg-eng', 'eng') + base.with_encoder('FacebookAI/roberta-large') + base.with_layers([10, 13, 16, 19]) + base.schedule(epochs=25, batch_tokens=300) + {
  // Most of the reference copy comes from an older release, which has no node for `very`, for one. A download has none such.
  model+: { tasks+: { drg+: { parser+: { other_conventions: 'rule-upgraded' } } } },
}
