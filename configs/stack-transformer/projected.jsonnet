// For the output of `mrp project`: its alignments are kept.
(import 'amr.jsonnet') + { dataset_reader: { aligner: 'given' } }
