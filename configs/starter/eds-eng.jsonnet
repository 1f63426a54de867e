(import '../graph-based/eds-eng.jsonnet') + (import '../lib/starter.libsonnet')(epochs=5, batch_tokens=600, second_pass=false)
