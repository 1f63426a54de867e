(import '../graph-based/ucca-eng.jsonnet') + (import '../lib/starter.libsonnet')(epochs=14, batch_tokens=400, second_pass=true)
