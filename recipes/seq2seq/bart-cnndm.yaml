# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/seq2seq/bart-cnndm.yaml
#
# BART on CNN/DailyMail, after Lewis et al. 2020. Not run at full scale.
# A step should hold about 65,000 tokens: divide the accumulation by 2 for each doubling of GPUs.
model: facebook/bart-large
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/bart-cnndm
long_input: truncate
max_steps: 20000
batch_tokens: 4096
gradient_accumulation_steps: 8
learning_rate: 3e-5
warmup_steps: 500
weight_decay: 0.01
max_grad_norm: 0.1
label_smoothing_factor: 0.1
num_beams: 4
length_penalty: 2.0
no_repeat_ngram_size: 3
min_new_tokens: 55
max_new_tokens: 140
