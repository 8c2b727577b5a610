# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/bart-ranking-cnndm.yaml
#
# BRIO, after Liu et al. 2022, from a BART that is already fine-tuned. Not run at full scale.
model: facebook/bart-large-cnn
objective: ranking
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/bart-ranking-cnndm
long_input: truncate
pretrain_steps: 0
candidates: 16
rewards: [rouge1, rouge2, rougeLsum]
margin: 0.001
length_exponent: 2.0
likelihood_weight: 0.01
label_smoothing_factor: 0.1
per_device_train_batch_size: 1
gradient_accumulation_steps: 8
learning_rate: 2e-5
num_beams: 4
length_penalty: 2.0
min_new_tokens: 55
max_new_tokens: 140
