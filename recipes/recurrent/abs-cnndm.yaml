# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/abs-cnndm.yaml
#
# The attention baseline of See et al. 2017. Not run at full scale.
method: abs
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/abs-cnndm
long_input: truncate
max_steps: 600000
vocabulary: words
vocab_size: 50000
output_size: 50000
embedding_size: 128
hidden_size: 256
dropout: 0
word_dropout: 0
max_source_length: 400
max_target_length: 100
per_device_train_batch_size: 16
optim: adagrad
optim_args: eps=0.316  # stands in for accumulators that start at 0.1
learning_rate: 0.15
lr_scheduler_type: constant
max_grad_norm: 2
num_beams: 4
min_new_tokens: 35
max_new_tokens: 120
no_repeat_ngram_size: 0
