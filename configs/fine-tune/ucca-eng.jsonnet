// TUPA with a small encoder that is fine-tuned: the parser first, then the upper layers, then all of it.
(import 'ucca-eng-frozen.jsonnet') + {
  model+: { encoder+: { train_parameters: true } },
  trainer+: {
    optimizer: { encoder_lr: 1e-4, parameter_groups: [[[@'^encoder\..*layer\.[345]\.'], { lr: 3e-4 }]] },
    learning_rate_scheduler: { type: 'slanted_triangular', gradual_unfreezing: true },
  },
}
