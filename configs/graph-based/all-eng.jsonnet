// One model for all five frameworks: the heads of the single-task configs, on one encoder.
local singles = {
  ucca: import 'ucca-eng.jsonnet',
  eds: import 'eds-eng.jsonnet',
  drg: import 'drg-eng.jsonnet',
  ptg: import 'ptg-eng.jsonnet',
  amr: import 'amr-little-prince.jsonnet',
};
local each(choose) = std.mapWithKey(choose, singles);

{
  train_data_path: each(function(name, single) single.train_data_path),
  validation_data_path: each(function(name, single) single.validation_data_path),
  model: {
    encoder: singles.ucca.model.encoder,
    tasks: each(function(name, single) single.model.tasks[name]),
  },
  data_loader: { batch_tokens: 400, instances_per_epoch: 4000 },
  // All tasks' steps count for the average, so it needs a higher decay.
  trainer: { num_epochs: 6, moving_average: 0.999 },
}
