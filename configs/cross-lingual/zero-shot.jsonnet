// An English parser on a multilingual encoder, scored on translations. Give `source` and `languages` with -o.
(import '../lib/cross-lingual.libsonnet').own({})
