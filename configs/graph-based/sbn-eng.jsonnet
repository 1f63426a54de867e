local base = import '../lib/base.libsonnet';
local sbn = import '../lib/sbn.libsonnet';

(import 'sbn.jsonnet') + sbn.gold('eng') + base.with_encoder('FacebookAI/roberta-large') + base.with_layers([10, 13, 16, 19]) + base.schedule(epochs=25, batch_tokens=300)
