"""BERTSum (Liu & Lapata 2019): an extractor and a generator on one kind of encoder."""
