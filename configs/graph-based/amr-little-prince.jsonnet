local base = import '../lib/base.libsonnet';

(import 'amr.jsonnet') + base.corpus('amr-little-prince', 'eng') + base.with_encoder('FacebookAI/roberta-large') + base.with_layers([10, 13, 16, 19]) + base.schedule(epochs=25, batch_tokens=250)
