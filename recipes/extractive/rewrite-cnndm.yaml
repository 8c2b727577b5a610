# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/extractive/rewrite-cnndm.yaml
#
# Chen & Bansal (2018): both parts by likelihood, and then the pointer by actor-critic.
# Not run at full scale.
method: rewrite
objective: actor-critic
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/rewrite-cnndm
max_source_length: 100
max_target_length: 30
per_device_train_batch_size: 32
pretrain_learning_rate: 1.0e-3
learning_rate: 1.0e-4
discount: 0.95
num_beams: 5
sibling_penalty: 1.0
