// Parts that the built-in configs share.
{
  encoder(name):: { type: 'huggingface', model_name: name },

  // One task, named after its framework, with the data left to `--train` and `--dev`.
  single_task(framework, parser):: {
    model: {
      encoder: $.encoder('FacebookAI/xlm-roberta-base'),
      tasks: { [framework]: { framework: framework, parser: parser } },
    },
    data_loader: { batch_tokens: 400 },
    trainer: { num_epochs: 30, patience: 10, moving_average: 0.998 },
  },

  // Add this to a config to give it a corpus under $MRP_SUITE_DATA.
  corpus(name, language):: {
    train_data_path: 'corpus:%s/train' % name,
    validation_data_path: 'corpus:%s/dev' % name,
    model+: {
      local tasks = super.tasks,
      tasks: { [task]: tasks[task] { languages: [language] } for task in std.objectFields(tasks) },
    },
  },

  with_encoder(name):: { model+: { encoder+: { model_name: name } } },

  // Middle layers serve a parser no worse than the last four, and those above them need not run.
  with_layers(layers):: { model+: { encoder+: { layers: layers } } },

  schedule(epochs, batch_tokens):: {
    data_loader+: { batch_tokens: batch_tokens },
    trainer+: { num_epochs: epochs },
  },
}
