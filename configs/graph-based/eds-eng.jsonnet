local base = import '../lib/base.libsonnet';

(import 'eds.jsonnet') + base.corpus('eds-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.with_layers([4, 6, 8, 10]) + base.schedule(epochs=8, batch_tokens=700)
