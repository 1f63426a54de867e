// The shared parts of the HUJI-KU submission to MRP 2020 (Arviv et al. 2020). docs/hit-scir.md shows the data directory.
local base = import '../lib/base.libsonnet';
local directory = std.extVar('MRP_2020');

local task(framework, language, parser) = {
  [framework]: { framework: { type: framework, cycles: 'drop' }, languages: [language], parser: parser },
};

local data(framework, language) =
  if language == 'eng' then {
    train_data_path: '%s/cf/training/%s.mrp' % [directory, framework],
    validation_data_path: '%s/cf/validation/%s.mrp' % [directory, framework],
    dataset_reader: { companion: '%s/cf/companion.mrp' % directory },
  } else {
    // The cross-lingual track has no validation sets, so a part of each training set is held out.
    train_data_path: '%s/cl/split/%s.%s.train.mrp' % [directory, framework, language],
    validation_data_path: '%s/cl/split/%s.%s.dev.mrp' % [directory, framework, language],
    dataset_reader: { companion: '%s/cl/companion.mrp' % directory },
  };

{
  bert_base: 'google-bert/bert-base-cased',
  bert_large: 'google-bert/bert-large-cased',
  bert_multilingual: 'google-bert/bert-base-multilingual-cased',

  tupa(framework, language, encoder):: data(framework, language) {
    model: {
      encoder: base.encoder(encoder) { layers: [-4, -3, -2, -1], layer_pooling: 'mix', piece_pooling: 'sum' },
      tasks: task(framework, language, {
        type: 'tupa',
        tokens: { lemma_size: 200, tag_size: 20, word_dropout: 0.2 },
        input_size: 300,
        lstm_size: 300,
        lstm_layers: 2,
        feature_size: 20,
        mlp_size: 50,
        mlp_layers: 2,
        dropout: 0.4,
        lexicon: false,
      }),
    },
    trainer: { num_epochs: 50, patience: 10 },
  },

  hit_scir(framework, language, encoder, width):: data(framework, language) {
    model: {
      encoder: base.encoder(encoder) { layers: 'all', piece_pooling: 'last', train_parameters: true },
      tasks: task(framework, language, {
        type: 'hit-scir',
        transitions: framework,
        tokens: { lemma_size: 25, tag_size: 25 },
        input_size: 768,
        item_size: 768,
        lstm_layers: 0,
        stack_size: width,
        stack_layers: 2,
        action_size: 50,
        mlp_size: width,
        mlp_layers: 1,
        dropout: 0.2,
        state_dropout: 0.2,
      }),
    },
    data_loader: { batch_tokens: 100 },
    trainer: {
      num_epochs: 50,
      grad_norm: 5,
      optimizer: { lr: 1e-3, encoder_lr: 5e-5, betas: [0.9, 0.999], weight_decay: 0 },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1, ratio: 32, gradual_unfreezing: true },
    },
  },
}
