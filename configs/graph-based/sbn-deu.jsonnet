local base = import '../lib/base.libsonnet';
local sbn = import '../lib/sbn.libsonnet';

(import 'sbn.jsonnet') + sbn.gold_and_silver('deu', gold_weight=4) + base.with_encoder('FacebookAI/xlm-roberta-large') + base.with_layers([11, 13, 15, 17]) + base.schedule(epochs=20, batch_tokens=300)
