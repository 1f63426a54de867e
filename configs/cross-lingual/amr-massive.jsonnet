// Table 2 of Sheth et al. (2021) on open data, with a recipe of our own after the paper's.
local base = import '../lib/base.libsonnet';
local pieces = import '../lib/cross-lingual.libsonnet';
local corpus(name) = 'corpus:amr-massive/' + name;
local epochs(count, batch_tokens=150) = { 'trainer.num_epochs': count, 'data_loader.batch_tokens': batch_tokens };

{
  training: pieces.training + base.schedule(epochs=14, batch_tokens=150),
  source: {
    train: corpus('train'),
    dev: corpus('dev'),
    test: corpus('test'),
    unlabelled: corpus('eng'),
    slots: corpus('eng.slots'),
  },
  languages: {
    [code]: { translations: corpus(code), slots: corpus(code + '.slots') }
    for code in ['deu', 'spa', 'ita', 'zho']
  },
  local paper = pieces.paper_recipes('contextual', epochs(2) { 'trainer.optimizer.lr': 5e-4 }, synthetic=1500),
  // Projected treebanks are noisier than the English one, and their dev scores peak sooner.
  recipes: { [name]: paper[name] { training: epochs(6) } for name in std.objectFields(paper) } + {
    'zero-shot': {},
    multilingual+: { training: epochs(5, 300) },
    synthetic+: { training: epochs(5, 250) },
    glossed: pieces.glossed { training+: epochs(12, 300) },
  },
  scores: pieces.smatch { 'Smatch with names masked': { mask_names: true } },
}
