local base = import '../lib/base.libsonnet';

// The parser for an English corpus, over layers from the middle of RoBERTa-large.
function(corpus)
  (import 'amr.jsonnet') + base.corpus(corpus, 'eng') + base.with_encoder('FacebookAI/roberta-large') + {
    model+: { encoder+: { layers: [8, 13, 17, 21] } },
  }
