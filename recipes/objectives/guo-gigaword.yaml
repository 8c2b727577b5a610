# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/guo-gigaword.yaml
#
# The topic-fused pointer-generator GAN of Guo et al. Not run at full scale.
method: topic-pgn
objective: adversarial
dataset: SalmanFaroz/gigaword
output_dir: runs/guo-gigaword
topics: 36
vocab_size: 50000
output_size: 50000
embedding_size: 128
hidden_size: 256
selective_read: false
per_device_train_batch_size: 30
likelihood_weight: 0.5
num_beams: 5
