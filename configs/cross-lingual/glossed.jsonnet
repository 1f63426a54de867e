// One parser for English and all languages, with a glossary. Give `source` and `languages` with -o.
local pieces = import '../lib/cross-lingual.libsonnet';

pieces.own({ glossed: pieces.glossed })
