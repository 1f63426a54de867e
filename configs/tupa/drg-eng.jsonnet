local base = import '../lib/base.libsonnet';

(import 'drg.jsonnet') + base.corpus('drg-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.schedule(epochs=22, batch_tokens=300)
