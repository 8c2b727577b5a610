# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/liu-cnndm.yaml
#
# The pointer-generator GAN of Liu et al. 2018. Not run at full scale.
# The weights of likelihood and of quotation are our choice.
method: pgn
objective: adversarial
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/liu-cnndm
long_input: truncate
vocab_size: 50000
output_size: 50000
embedding_size: 128
hidden_size: 256
selective_read: false
max_source_length: 400
max_target_length: 100
per_device_train_batch_size: 16
coverage_steps: 3000
discriminator_reads: summary
likelihood_weight: 0.5
num_beams: 4
min_new_tokens: 35
no_repeat_ngram_size: 3
quotation_weight: 0.5
