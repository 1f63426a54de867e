(import '../graph-based/drg-eng.jsonnet') + (import '../lib/starter.libsonnet')(epochs=16, batch_tokens=300, second_pass=false)
