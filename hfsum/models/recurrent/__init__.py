"""The LSTM generators: one model, whose config says which parts it has."""
