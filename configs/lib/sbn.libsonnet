// The corpora of PMB 5.0.0. Add one of these to `graph-based/sbn`.
local base = import 'base.libsonnet';
local get_path(language, split) = 'corpus:sbn-%s/%s.sbn' % [language, split];

{
  gold(language):: base.corpus('sbn-' + language, language) + {
    train_data_path: get_path(language, 'train'),
    validation_data_path: get_path(language, 'dev'),
  },

  // The gold set is small, and the silver set is partly uncorrected, so an epoch repeats the gold set.
  gold_and_silver(language, gold_weight):: $.gold(language) + {
    train_data_path: [
      { path: get_path(language, 'train'), weight: gold_weight },
      get_path(language, 'silver'),
    ],
    // Silver graphs often keep a word of the sentence where gold graphs have an English synset.
    model+: { tasks+: { sbn+: { parser+: { other_conventions: 'PMB silver' } } } },
  },
}
