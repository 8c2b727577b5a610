# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/rekabdar-cnndm.yaml
#
# Time-decay attention with rollouts, after Rekabdar et al. 2019. Not run at full scale.
# All the numbers are our choice.
method: time-decay
objective: adversarial
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/rekabdar-cnndm
long_input: truncate
vocab_size: 150000
output_size: 50000
embedding_size: 100
hidden_size: 200
decoder_size: 400
selective_read: false
max_source_length: 800
max_target_length: 100
per_device_train_batch_size: 16
discriminator_reads: both
rollouts: 8
rollout_stride: 10
likelihood_weight: 0.5
num_beams: 5
