// Add this to a graph-based config to make it small enough to come with the package.
local base = import 'base.libsonnet';

function(epochs, batch_tokens, second_pass) base.schedule(epochs, batch_tokens) + {
  model+: {
    encoder: base.encoder('sentence-transformers/all-MiniLM-L6-v2') { layers: [0, 2, 3, 4] },
    local tasks = super.tasks,
    tasks: {
      [name]: tasks[name] {
        parser+: {
          tokens: { lemma_size: 24, tag_size: 16 },
          input_size: 192,
          word_lstm_size: 144,
          node_lstm_size: 96,
          hidden_size: 160,
          pair_size: 96,
          symbol_size: 48,
          dropout: 0.2,
          input_dropout: 0.15,
          second_pass: second_pass,
        },
      }
      for name in std.objectFields(tasks)
    },
  },
  trainer+: { optimizer+: { lr: 3e-3 }, compact_archive: true },
}
