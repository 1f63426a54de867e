local base = import '../lib/base.libsonnet';

(import 'eds.jsonnet') + base.corpus('eds-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.schedule(epochs=4, batch_tokens=700)
