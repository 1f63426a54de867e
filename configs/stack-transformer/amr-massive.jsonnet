local base = import '../lib/base.libsonnet';

(import 'english.libsonnet')('amr-massive') + base.schedule(epochs=16, batch_tokens=150)
