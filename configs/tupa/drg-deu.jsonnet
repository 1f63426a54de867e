local base = import '../lib/base.libsonnet';

(import 'drg.jsonnet') + base.corpus('drg-deu', 'deu') + base.with_encoder('FacebookAI/xlm-roberta-base') + base.schedule(epochs=25, batch_tokens=150)
