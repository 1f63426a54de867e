// The baseline for fine-tune/ucca-eng: the same small encoder, frozen.
local base = import '../lib/base.libsonnet';

(import '../tupa/ucca-eng.jsonnet')
+ base.with_encoder('sentence-transformers/all-MiniLM-L6-v2')
+ base.schedule(epochs=5, batch_tokens=400)
