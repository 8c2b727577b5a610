# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/extractive/bertsum-abs-cnndm.yaml
#
# BERTSumAbs with the settings of Liu & Lapata (2019). For BERTSumExtAbs, add --model runs/bertsum-ext-cnndm.
# Not run at full scale.
method: bertsum-abs
model: google-bert/bert-base-uncased
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/bertsum-abs-cnndm
long_input: truncate
lr_scheduler_type: inverse_sqrt
learning_rate: 2.0e-3
warmup_steps: 10000
encoder_learning_rate: 1.4e-5
encoder_warmup_steps: 20000
max_steps: 200000
gradient_accumulation_steps: 5
label_smoothing_factor: 0.1
num_beams: 5
min_new_tokens: 50
max_new_tokens: 200
no_repeat_ngram_size: 3
