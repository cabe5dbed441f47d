name: systematicity
summary: Choose the category of 576 nouns, in the singular and in the plural
protocol: lexprobe_tasks.protocols:choice.yaml
reader: lexprobe_tasks.systematicity.reader:read
downloads: ["*/singular.tsv", "*/plural.tsv"]
depth: 9
headline: both
measures:
  both: {formula: precision, depth: 1, judgement: both}
  singular: {formula: precision, depth: 1, where: {number: singular}}
  plural: {formula: precision, depth: 1, where: {number: plural}}
published:
  - system: BERT
    citation: Ravichander et al. 2020
    track: unsupervised
    method: likelihood
    metrics: {both: 0.366, singular: 0.675, plural: 0.441}
    note: The source's prompts give the insects away by "an".
