# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/topic-pgn-gigaword.yaml
#
# The topic-fused pointer-generator of Guo et al. Not run at full scale.
# Leave out `topics` to choose their number by perplexity, as the paper did.
method: topic-pgn
dataset: SalmanFaroz/gigaword
output_dir: runs/topic-pgn-gigaword
topics: 36
vocab_size: 50000
output_size: 50000
embedding_size: 128
hidden_size: 256
selective_read: false
per_device_train_batch_size: 30
num_beams: 5
