# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/paulus-cnndm.yaml
#
# Likelihood and then the mixed objective of Paulus et al. 2018. Not run at full scale.
method: intra-attention
objective: self-critical
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/paulus-cnndm
long_input: truncate
vocab_size: 150000
output_size: 50000
embedding_size: 100
hidden_size: 200
decoder_size: 400
selective_read: false
max_source_length: 800
max_target_length: 100
own_tokens: 0.25
per_device_train_batch_size: 50
pretrain_learning_rate: 1e-3
learning_rate: 1e-4
rewards: rougeL
samples: 1
likelihood_weight: 0.0016
num_beams: 5
no_repeat_ngram_size: 3
