// The multitask experiment of Arviv et al. (2020) with HIT-SCIR heads: any of its tasks, with equal training budgets.
local base = import 'base.libsonnet';

function(frameworks, sharing=null) {
  local split(name) = { [framework]: 'corpus:%s-eng/%s' % [framework, name] for framework in frameworks },

  train_data_path: split('train'),
  validation_data_path: split('dev'),
  model: {
    encoder: base.encoder('FacebookAI/roberta-base'),
    shared: if sharing != null then { type: sharing, size: 256, heads: 4 },
    tasks: {
      [framework]: { framework: framework, parser: { type: 'hit-scir', transitions: framework } }
      for framework in frameworks
    },
  },
  // The size of the UCCA training set, so that a task sees as many examples in single-task as in multitask training.
  data_loader: { batch_tokens: 400, instances_per_epoch: 2724 },
  trainer: { num_epochs: 6, moving_average: 0.998 },
}
