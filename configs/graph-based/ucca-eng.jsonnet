local base = import '../lib/base.libsonnet';

(import 'ucca.jsonnet') + base.corpus('ucca-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.with_layers([4, 6, 8, 10]) + base.schedule(epochs=12, batch_tokens=400)
