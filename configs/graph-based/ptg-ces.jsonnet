local base = import '../lib/base.libsonnet';

(import 'ptg.jsonnet') + base.corpus('ptg-ces', 'ces') + base.with_encoder('FacebookAI/xlm-roberta-large') + base.with_layers([11, 13, 15, 17]) + base.schedule(epochs=30, batch_tokens=200)
