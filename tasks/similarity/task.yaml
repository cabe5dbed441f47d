kind: similarity
candidates: none
headline: spearman
measures:
  spearman: {formula: spearman}
tasks:
  - name: simlex
    summary: Similarity of 999 pairs of nouns, verbs and adjectives (SimLex-999)
    reader: lexprobe_tasks.similarity.reader:read_simlex
    downloads: [simlex999/SimLex-999.txt]

  - name: multisimlex-en
    summary: Similarity of 1,888 pairs of English words (Multi-SimLex)
    reader: lexprobe_tasks.similarity.reader:read_multisimlex
    downloads: [multisimlex/translation.csv, multisimlex/scores.csv]
    published:
      - system: Mirror-BERT
        citation: &mirror Liu, Vulić, Korhonen and Collier 2021
        track: unsupervised
        metrics: {spearman: 0.556}
      - system: fastText
        citation: *mirror
        track: unsupervised
        metrics: {spearman: 0.528}

  - name: simverb
    summary: Similarity of 3,500 pairs of verbs (SimVerb-3500)
    reader: lexprobe_tasks.similarity.reader:read_simverb
    downloads: [simverb3500/SimVerb-3500.txt]

  - name: wordsim
    summary: Relatedness of 353 pairs of words (WordSim-353)
    reader: lexprobe_tasks.similarity.reader:read_wordsim
    downloads: [wordsim353/combined.tab]
