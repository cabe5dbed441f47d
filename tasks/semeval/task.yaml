protocol: lexprobe_tasks.protocols:semeval.yaml
reader: lexprobe_tasks.semeval.reader:read
tasks:
  - name: semeval-1a
    summary: Find the hypernyms of 1,500 English terms (SemEval-2018 Task 9)
    core: true
    downloads: ["*/1A.*"]
    published:
      - system: CRIM
        citation: &task Camacho-Collados et al. 2018
        track: supervised
        metrics: {map-first: 0.1978, mrr-first: 0.3610, p@5-first: 0.1903}
        note: &first Published with the first scorer.
      - system: Most frequent training hypernyms
        citation: *task
        track: supervised
        method: most-frequent
        metrics: {map-first: 0.0877, mrr-first: 0.2139, p@5-first: 0.0781}
        note: *first
      - system: Apollo
        citation: *task
        track: unsupervised
        metrics: {map-first: 0.0268, mrr-first: 0.0601, p@5-first: 0.0269}
        note: *first

  - name: semeval-1b
    summary: Find the hypernyms of 1,000 Italian terms
    language: it
    downloads: ["*/1B.*"]
    prompts:
      such-as: "un [MASK], come {x}."
      type-of: "{x} è un tipo di [MASK]."
      favorite: "Il mio [MASK] preferito è {x}."

  - name: semeval-1c
    summary: Find the hypernyms of 1,000 Spanish terms
    language: es
    downloads: ["*/1C.*"]
    prompts:
      such-as: "un [MASK], como {x}."
      type-of: "{x} es un tipo de [MASK]."
      favorite: "Mi [MASK] favorito es {x}."

  - name: semeval-2a
    summary: Find the hypernyms of 500 medical terms
    downloads: ["*/2A.*"]

  - name: semeval-2b
    summary: Find the hypernyms of 500 music terms
    downloads: ["*/2B.*"]
