// Shared parts of the configs for `mrp experiment`.
local base = import 'base.libsonnet';

{
  // The rows of table 2 of Sheth et al. (2021). `contextual` is the word aligner for all but baseline III.
  paper_recipes(contextual, fine_tuning, synthetic):: {
    local combined = { type: 'direct-first', word_aligner: contextual },
    'zero-shot': {},
    direct: { projector: 'direct' },
    'fast-align': { projector: { type: 'plain', word_aligner: 'fast-align' } },
    plain: { projector: { type: 'plain', word_aligner: contextual } },
    'direct-first': { projector: combined },
    'intersection-first': { projector: { type: 'intersection-first', word_aligner: contextual } },
    multilingual: { projector: combined, multilingual: true, fine_tuning: fine_tuning },
    synthetic: { projector: combined, synthetic: synthetic },
  },

  // Our own: one model for English and all the languages, which reads English glosses in place of lemmas.
  glossed:: {
    projector: 'intersection-first',
    multilingual: true,
    with_source: true,
    glossary: 'fast-align',
    training: { 'model.encoder.model_name': 'sentence-transformers/LaBSE', 'trainer.num_epochs': 12 },
  },

  // The middle layers of a multilingual encoder are the most alike across languages.
  training:: (import '../stack-transformer/amr.jsonnet') + { model+: { encoder+: { layers: [4, 6, 8, 10] } } },

  smatch:: { Smatch: {} },

  // An experiment on your own files, with one recipe beside zero-shot.
  own(recipes):: { training: $.training, recipes: { 'zero-shot': {} } + recipes, scores: $.smatch },
}
