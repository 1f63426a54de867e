// The experiments of Sheth et al. (2021) on licensed data. docs/your-language.md says what the directories hold.
local pieces = import '../lib/cross-lingual.libsonnet';
local splits = std.extVar('AMR_SPLITS');
local human = std.extVar('AMR_HUMAN_TRANSLATIONS');
local genres = ['bolt', 'consensus', 'dfa', 'proxy', 'xinhua'];
local ldc_codes = { deu: 'DE', spa: 'ES', ita: 'IT', zho: 'ZH' };
local contextual = { type: 'contextual', model_name: 'FacebookAI/xlm-roberta-large' };

function(languages, unlabelled=null) {
  training: import 'stack-transformer.jsonnet',
  source: { train: splits + '/training', dev: splits + '/dev', test: splits + '/test', unlabelled: unlabelled },
  languages: {
    [code]: {
      translations: '%s/%s.tsv' % [std.extVar('AMR_TRANSLATIONS'), code],
      tests: if human == '' then {} else {
        human: ['%s/amr-release-2.0-amrs-test-%s.sentences.%s.txt' % [human, genre, ldc_codes[code]] for genre in genres],
      },
    }
    for code in languages
  },
  local all = pieces.paper_recipes(contextual, { 'trainer.num_epochs': 30 }, synthetic=85000),
  recipes: { [name]: all[name] for name in std.objectFields(all) if name != 'synthetic' || unlabelled != null },
  scores: pieces.smatch { Negations: { part: 'negations' } },
  seeds: [1, 2, 3],
}
