// A parser for each language, from its projected treebank. Give `source` and `languages` with -o.
(import '../lib/cross-lingual.libsonnet').own({ 'one-language': { projector: 'intersection-first' } })
