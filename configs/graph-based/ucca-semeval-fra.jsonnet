local base = import '../lib/base.libsonnet';

(import 'ucca-semeval-deu.jsonnet') + base.corpus('ucca-semeval-fra', 'fra') + base.schedule(epochs=8, batch_tokens=600) + {
  // French has 15 training sentences, so the model relies on cross-lingual transfer.
  train_data_path: [{ path: 'corpus:ucca-semeval-fra/train', weight: 10 }, 'corpus:ucca-semeval-deu/train', 'corpus:ucca-semeval-eng-wiki/train'],
  model+: { tasks+: { ucca+: { languages: ['fra', 'deu', 'eng'] } } },
}
