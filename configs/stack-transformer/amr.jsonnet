local base = import '../lib/base.libsonnet';

base.single_task('amr', { type: 'stack-transformer' }) + base.schedule(epochs=24, batch_tokens=250) + {
  model+: { tasks+: { amr+: { beam: 3 } } },
  trainer+: { optimizer: { lr: 1.5e-3 }, moving_average: 0.997, average_checkpoints: 3 },
}
