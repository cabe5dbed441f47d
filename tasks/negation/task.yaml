name: negation
summary: Complete 34 sentences truly, with and without "not" (NEG-136)
protocol: lexprobe_tasks.protocols:choice.yaml
reader: lexprobe_tasks.negation.reader:read
downloads: ["neg136/*.tsv"]
depth: 2
headline: accuracy
measures:
  accuracy: {formula: precision, depth: 1}
  affirmative: {formula: precision, depth: 1, where: {polarity: affirmative}}
  negative: {formula: precision, depth: 1, where: {polarity: negative}}
