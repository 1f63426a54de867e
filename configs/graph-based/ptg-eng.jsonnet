local base = import '../lib/base.libsonnet';

(import 'ptg.jsonnet') + base.corpus('ptg-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.with_layers([4, 6, 8, 10]) + base.schedule(epochs=30, batch_tokens=200)
