protocol: lexprobe_tasks.protocols:battig.yaml
reader: lexprobe_tasks.battig.reader:read
bundled: [categories.tsv, ../wordnet/data/hierarchy.json.xz]
downloads: [battig/battig.csv]
tasks:
  - name: battig
    summary: Name the category of 888 words from Battig and Montague's norms
    core: true
    splits: [test, dev]
    published:
      - system: BERT, basic
        citation: &hanna Hanna and Mareček 2021
        track: unsupervised
        method: basic
        metrics: {p@1: 0.30}
        note: About 30, on the paper's own 863 words.
      - system: BERT, type-of
        citation: *hanna
        track: unsupervised
        method: type-of
        metrics: {p@1: 0.162}
        note: On the paper's own 863 words.
      - system: BERT, such-as
        citation: *hanna
        track: unsupervised
        method: such-as
        metrics: {p@1: 0.48}
        note: About 48, on the paper's own 863 words.
      - system: BERT, the paper's best
        citation: *hanna
        track: hinted
        metrics: {p@1: 0.57}
        note: The best of all its experiments, some of which are hinted.
      - system: BERT, two hyponyms
        citation: *hanna
        track: hinted
        metrics: {wordnet-p@1-without-x: 0.60, mrr-without-x: 0.667}
        note: On the paper's own 863 words.

  - name: battig-56
    summary: Name the category of 2,082 words, in all 56 of Battig's categories
    overlaps_development: true
