// One small model with a TUPA head for each framework, on the sample that comes with the package.
local base = import 'lib/base.libsonnet';
local frameworks = ['ucca', 'eds', 'ptg', 'drg', 'amr'];
local split(name) = { [framework]: 'corpus:sample/%s/%s' % [framework, name] for framework in frameworks };
local parser = { type: 'tupa', input_size: 96, lstm_size: 64, lstm_layers: 1, mlp_size: 96, dropout: 0.2 };

{
  train_data_path: split('train'),
  validation_data_path: split('dev'),
  model: {
    encoder: base.encoder('sentence-transformers/all-MiniLM-L6-v2'),
    tasks: { [framework]: { framework: framework, parser: parser } for framework in frameworks },
  },
  data_loader: { batch_tokens: 50 },
  trainer: { num_epochs: 25, optimizer: { lr: 0.005 } },
}
