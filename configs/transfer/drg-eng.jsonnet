// English DRG on the multilingual encoder of tupa/drg-deu, which can then start from it.
local base = import '../lib/base.libsonnet';

(import '../tupa/drg.jsonnet') + base.corpus('drg-eng', 'eng') + base.schedule(epochs=7, batch_tokens=300)
