{
  train_data_path: 'data/train.mrp',
  validation_data_path: 'data/dev.mrp',
  model: {
    encoder: { type: 'huggingface', model_name: 'sentence-transformers/all-MiniLM-L6-v2' },
    tasks: { triples: { framework: 'triples', parser: { type: 'head-selector', hidden_size: 32 } } },
  },
  data_loader: { batch_tokens: 50 },
  trainer: { num_epochs: 15, optimizer: { lr: 0.01 } },
}
