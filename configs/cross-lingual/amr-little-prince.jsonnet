// The Little Prince in Chinese, which has the negations that amr-massive lacks.
local base = import '../lib/base.libsonnet';
local pieces = import '../lib/cross-lingual.libsonnet';
local corpus(name) = 'corpus:amr-little-prince/' + name;
local paper = pieces.paper_recipes('contextual', null, null);

{
  training: pieces.training + base.schedule(epochs=8, batch_tokens=250),
  source: { train: corpus('train'), dev: corpus('dev'), test: corpus('test') },
  languages: { zho: { translations: corpus('zho') } },
  recipes: {
    'zero-shot': paper['zero-shot'],
    'fast-align': paper['fast-align'],
    plain: paper.plain,
    glossed: pieces.glossed { training+: { 'trainer.num_epochs': 6 } },
  },
  scores: pieces.smatch { Negations: { part: 'negations' } },
}
