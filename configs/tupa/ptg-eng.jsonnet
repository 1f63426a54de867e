local base = import '../lib/base.libsonnet';

(import 'ptg.jsonnet') + base.corpus('ptg-eng', 'eng') + base.with_encoder('FacebookAI/roberta-base') + base.schedule(epochs=25, batch_tokens=200)
