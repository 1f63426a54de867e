// The encoder and sizes of Sheth et al. (2021). Give it AMR 1.0 or 2.0 with `--train` and `--dev`.
local base = import '../lib/base.libsonnet';

{
  model: {
    encoder: base.encoder('FacebookAI/xlm-roberta-large') { layers: std.range(1, 24), layer_pooling: 'mean' },
    tasks: {
      amr: {
        framework: 'amr',
        beam: 3,
        parser: {
          type: 'stack-transformer',
          encoder_layers: 6,
          decoder_layers: 6,
          size: 256,
          feed_forward_size: 512,
          heads: 4,
          history: 1024,
          dropout: 0.3,
          input_dropout: 0.3,
          label_smoothing: 0.01,
          lexicon: false,
          links: false,
        },
      },
    },
  },
  data_loader: { batch_tokens: 1200 },
  trainer: {
    num_epochs: 100,
    average_checkpoints: 3,
    optimizer: { lr: 5e-4, betas: [0.9, 0.98], weight_decay: 0 },
    learning_rate_scheduler: { type: 'inverse_sqrt', cut_frac: 0.05 },
  },
}
