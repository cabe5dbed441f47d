"""Our best unsupervised method for hypernyms. docs/methods.md describes it."""
